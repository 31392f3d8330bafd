"""Who gets in, and what they can reach."""

import json
import re

import journals
import pytest

MARKUP = "<img src=x>"


def test_every_address_but_the_style_sheet_needs_the_token(stranger):
    rules = [rule for rule in stranger.application.url_map.iter_rules() if rule.endpoint != "style"]
    assert len(rules) > 10
    for rule in rules:
        address = re.sub(r"<any\((\w+).*?>|<path:(name)>", r"\1\2", rule.rule)
        method = "POST" if "POST" in rule.methods else "GET"
        for query in ("", "?token=wrong", "?token=é"):
            response = stranger.open(address + query, method=method, headers={"Origin": "http://localhost"})
            assert response.status_code == 401 and "secret" not in response.text and "results" not in response.text


def test_the_token_becomes_a_cookie_that_scripts_cannot_read_and_is_in_no_link(stranger):
    response = stranger.get("/compare?token=secret")
    assert "HttpOnly" in response.headers["Set-Cookie"] and "secret" not in response.text
    assert stranger.get(re.search(r'href="([^"]*)"[^>]*>Runs<', response.text)[1]).status_code == 200
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_the_cookie_goes_only_to_a_path_that_other_servers_cannot_know(stranger, queue):
    cookie = stranger.get("/?token=secret").headers["Set-Cookie"]
    assert f"Path={queue.site.prefix}/;" in cookie
    assert all(queue.site.prefix not in stranger.get(address).text for address in ("/", "/?token=wrong", "/~0/"))


def test_a_wrong_token_is_said_to_be_wrong(stranger):
    assert "token is wrong" in stranger.get("/?token=a").text and "wrong" not in stranger.get("/").text


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "127.0.0.1:81", "localhost:80:80"])
def test_another_host_is_refused_even_with_the_token(stranger, host):
    assert stranger.get("/?token=secret", environ_overrides={"HTTP_HOST": host}).status_code == 403


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://localhost:81", "https://localhost"])
def test_a_form_from_anywhere_else_is_refused_even_with_the_token(stranger, origin):
    assert stranger.post("/new?token=secret", headers={"Origin": origin} if origin else {}).status_code == 403


def test_nothing_outside_the_folder_is_served(client, root, tmp_path):
    outside = journals.save(tmp_path / "outside", journals.run({"native": 1}, name="private"))
    (outside / "raw").mkdir()
    (outside / "raw/a.txt").write_text("private")
    inside = journals.save(root / "run", journals.fail(journals.run({"native": 1}), "native", [1]))
    (inside / "journal.jsonl").write_text(
        (inside / "journal.jsonl").read_text().replace('"raw": ""', '"raw": "raw/a.txt"')
    )
    (inside / "raw").symlink_to(outside / "raw")
    (root / "link").symlink_to(outside)
    (root / "hollow").mkdir()
    (root / "hollow/journal.jsonl").symlink_to(outside / "journal.jsonl")
    for address in [
        *(f"/{view}/{name}" for view in ("values", "report") for name in ("link", "hollow", "../outside", "%00")),
        *(
            f"/output/run?file={file}"
            for file in ("raw/a.txt", "../../outside/raw/a.txt", outside / "raw/a.txt", "%00")
        ),
        "/run/link",
        "/output/link?file=raw/a.txt&download=1",
    ]:
        assert client.get(address).status_code == 404, address
    for address in ["/", "/run/run", "/run/hollow", f"/compare?run=link&run=hollow&run={outside}&view=values"]:
        assert (response := client.get(address)).status_code == 200 and "private" not in response.text
    assert client.get("/compare/samples.csv?run=link&run=hollow&run=../outside").status_code == 404


def test_names_and_output_stay_text(client, root):
    entries = journals.run(
        {"native": 1, MARKUP: 1}, metrics=[MARKUP], name=MARKUP, more=lambda *_: {"raw": "raw/a.txt"}
    )
    folder = journals.save(root / MARKUP, journals.fail(entries, MARKUP, [1], cause=MARKUP))
    (folder / "raw").mkdir()
    (folder / "raw/a.txt").write_text(MARKUP)
    compare = f"/compare?run={MARKUP}&filter={MARKUP}&view="
    views = [f"/{view}/{MARKUP}" for view in ("run", "values", "report")]
    for address in ["/", *views, f"/output/{MARKUP}?file=raw/a.txt", compare, f"{compare}history"]:
        response = client.get(address)
        assert response.status_code == 200 and "&lt;img src=x&gt;" in response.text and "<img" not in response.text


@pytest.mark.parametrize(
    ("request_fields", "objection"),
    [
        ({"partition": "/dev/null"}, "a partition"),
        ({"peer": {"destination": "other"}}, "a peer"),
        ({"platforms": ["native", "box:options=-x"]}, "options of its own"),
    ],
)
def test_a_folder_cannot_make_the_page_do_what_the_form_could_not(client, queue, root, request_fields, objection):
    journals.save(root / "run", [journals.header(**{"platforms": ["native"]} | request_fields)])
    response = client.post("/resume/run")
    assert response.status_code == 409 and objection in response.text and queue.store.read() == {}


@pytest.mark.parametrize(
    ("destination", "config", "status"), [("pi", None, 303), ("other", None, 409), ("pi", "/c", 409)]
)
def test_only_a_machine_that_the_server_was_given_is_reached(client, queue, root, destination, config, status):
    order = {
        "request": journals.header(["native"])["request"],
        "scratch": "",
        "revision": "",
        "guests": {},
        "shown": "",
    }
    host = {"destination": destination, "config": config, "job": "1", "folder": ".", "order": order}
    (root / "far").mkdir()
    (root / "far/hosts.json").write_text(json.dumps({"hosts": [host]}))
    assert "detached" in client.get("/run/far").text
    for command in ("stop", "resume"):
        assert client.post(f"/{command}/far").status_code == status
        assert [job.arguments[0] for job in queue.store.read().values()] == [command] * (status == 303)
        queue.store.remove("far")
