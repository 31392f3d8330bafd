"""From a project as Compose prints it, a `docker run` line or a pod, to the containers that a run starts."""

import shlex
from pathlib import Path

import pytest

from tare_cli.workload import docker_run, kubernetes_manifest
from tare_cli.workload.compose import parse_project
from tare_cli.workload.compose_copy import define_processes
from tare_cli.workload.compose_parser import Project, list_files
from tare_model.compose import list_clashing, list_lacking
from tare_model.errors import UsageError


def parse(**services):
    project = Project({"name": "shop", "services": services}, Path("/shop"), [])
    return parse_project(project, "compose.yaml", [], {"nofile": 1000, "memlock": 64})


def port(inner, outer="", protocol="tcp"):
    return {"target": inner, "published": outer, "protocol": protocol}


def test_settings_that_fit_a_parameter_become_one_and_the_rest_are_options():
    keys = {"cpus": 0.5, "mem_limit": str(256 << 20), "ulimits": {"core": {}, "nofile": 900}, "cap_add": ["NET_ADMIN"]}
    (web,) = (each.public for each in parse(web=keys | {"security_opt": ["seccomp:unconfined"]}).services)
    options = "--ulimit=core=0:0 --ulimit=nofile=900"
    assert web.limits == {"cpus": "0.5", "memory": "256m", "seccomp": "off", "options": options}
    assert web.options == ["--cap-add=NET_ADMIN"]
    assert list_lacking([web], None) == ["cap_add", "cpus", "mem_limit", "security_opt", "ulimits"]


@pytest.mark.parametrize(("address", "limits"), [("127.0.0.1", {"proxy": "on"}), ("0.0.0.0", {}), ("", {})])
def test_the_load_comes_through_the_proxy_only_if_its_port_is_for_localhost(address, limits):
    database = {"ports": [port(5432) | {"host_ip": "127.0.0.1"}], "tty": True}
    services = parse(web={"ports": [port(80) | {"host_ip": address}]}, database=database).services
    assert {each.public.name: each.public.limits for each in services} == {"web": limits, "database": {"tty": "on"}}


def test_a_ulimit_that_the_machine_cannot_give_is_lowered_and_listed():
    web = parse(web={"ulimits": {"nofile": {"soft": 500, "hard": 5000}, "memlock": -1, "nproc": -1}}).services[0].public
    assert web.limits == {"options": "--ulimit=nofile=500:1000 --ulimit=memlock=64 --ulimit=nproc=-1"}
    assert len(web.changes) == 2 and "nofile of web is at most 1000" in web.changes[0]


def test_what_no_platform_can_have_is_listed():
    socket = {"type": "bind", "source": "/proc", "target": "/host"}
    web = parse(web={"volumes": [socket], "logging": {"driver": "gelf"}, "storage_opt": {"size": "1g"}}).services[0]
    assert not web.public.volumes and not web.copies
    assert [word in str(web.public.changes) for word in ("/proc", "gelf", "storage_opt")] == [True] * 3


def test_the_loads_service_keeps_its_port_and_the_shared_network():
    admin = {"ports": [port(80, "8081")]}
    web = {"ports": [port(80, "8080"), port(80, "", "udp")], "depends_on": {"admin": {"condition": "service_started"}}}
    file = parse(web=web, admin=admin)
    assert file.port == 80 and file.port_variables == {"TARE_PORT_WEB": "80", "TARE_PORT_ADMIN": "8081"}
    assert list_clashing([each.public for each in file.services]) == ["admin"]


def test_replicas_share_a_name_and_are_all_awaited():
    web = {"depends_on": {"worker": {"condition": "service_healthy"}}}
    first, second, web = (each.public for each in parse(web=web, worker={"deploy": {"replicas": 2}}).services)
    assert (first.host_names, second.host_names) == (["worker-1", "worker"], ["worker-2", "worker"])
    assert web.after_ready == ["worker-1", "worker-2"] and web.may_end and not first.may_end


@pytest.mark.parametrize(("disable", "kinds"), [(False, ["command", "health"]), (True, ["command"])])
def test_the_images_health_check_stays_unless_it_is_disabled(disable, kinds):
    config = {"Cmd": ["serve"], "Healthcheck": {"Test": ["CMD", "probe"]}}
    assert list(define_processes({"healthcheck": {"disable": disable}}, config)) == kinds


def test_a_file_of_a_usual_name_brings_its_override(tmp_path):
    files = [tmp_path / name for name in ("compose.yaml", "compose.override.yml", "other.yaml", "other.override.yaml")]
    for file in files:
        file.touch()
    assert list_files([tmp_path]) == list_files(files[:1]) == files[:2]
    assert list_files(files[2:3]) == files[2:3]


def test_a_lines_options_end_at_its_image():
    table = docker_run.parse_words(shlex.split("--rm -itd -p80:80 -e A=1 -m 1g app:1 serve -p 9 --rm"))
    assert table["command"] == ["app:1", "serve", "-p", "9", "--rm"] and table["ports"] == ["80:80"]
    with pytest.raises(UsageError, match="--gpus"):
        docker_run.parse_words(["--gpus", "all", "app:1"])


def test_a_recorded_line_has_no_value_of_a_variable():
    line = "docker run -e A=hush --env 'B=hush hush' --env=C=hush -eD=hush -ite E=hush --cpus=1 app:1"
    assert docker_run.hide_values(line) == "docker run -e A --env B --env=C -eD -ite E --cpus=1 app:1"


def test_a_pod_gets_its_secret_and_its_limits():
    variable = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "key"}}}
    web = {"name": "web", "image": "web:1", "env": [variable], "args": ["$(KEY)", "$$(KEY)"], "lifecycle": {}}
    web["resources"] = {"limits": {"cpu": "250m", "memory": "64Mi"}}
    secret = {"kind": "Secret", "metadata": {"name": "keys"}, "data": {"key": "aHVzaA=="}}
    pod = kubernetes_manifest.read_pod([{"kind": "Pod", "spec": {"containers": [web]}}, secret])
    table = pod.project["services"]["web"]
    assert (table["command"], table["cpus"], table["mem_limit"]) == (["hush", "$(KEY)"], 0.25, 64 << 20)
    assert pod.changes == ["web runs without lifecycle"]
    with pytest.raises(UsageError, match="the Secret keys is not in the file"):
        kubernetes_manifest.read_pod([{"kind": "Pod", "spec": {"containers": [web]}}])


@pytest.mark.parametrize(
    ("data", "cause"), [({"key": "hush!"}, "key of the Secret keys is not base64"), ({"key": 1.1}, "in quotes")]
)
def test_a_secret_that_a_cluster_would_refuse_is_refused(data, cause):
    secret = {"kind": "Secret", "metadata": {"name": "keys"}, "data": data}
    with pytest.raises(UsageError, match=cause):
        kubernetes_manifest.read_pod([{"kind": "Pod", "spec": {"containers": []}}, secret])


def test_a_key_of_a_pod_with_no_value_is_absent():
    web = {"name": "web", "image": "web:1"}
    templated = {"containers": [web | {"env": None, "resources": None}], "volumes": None}
    pods = [
        kubernetes_manifest.read_pod([{"kind": "Pod", "spec": spec}]) for spec in (templated, {"containers": [web]})
    ]
    assert pods[0].project == pods[1].project
