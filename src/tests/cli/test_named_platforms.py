import pytest

from tare_model.errors import UsageError
from tare_model.platform import NamedPlatform

SMALL = '[platform.small]\nengine = "kvm"\ncpus = 1\n'


def test_a_name_serves_as_an_engine_alone_and_in_a_stack(plan, study):
    made = plan(study(f'platforms = ["small", "small+docker"]\n{SMALL}'))
    assert made.request.variation.named_platforms == {"small": NamedPlatform("kvm", {"cpus": "1"})}
    guest, container = made.target.engines_of(made.request.platforms[-1:])
    assert (guest.name, guest.settings, container.name) == ("small", {"cpus": "1"}, "docker")
    assert made.request.platforms[-1].without_names(made.request.variation.named_platforms) == "kvm+docker"


def test_a_name_joins_the_platforms_of_a_file_that_lists_none(plan, study):
    assert plan(study(SMALL)).request.platforms == ["native", "podman", "docker", "small"]


def test_like_knows_the_names_of_the_earlier_run(plan, study, record):
    old = plan(study(SMALL)).request
    new = plan("--like", record(old), "--platforms", "small").request
    assert (new.platforms, new.variation.named_platforms) == (["native", "small"], old.variation.named_platforms)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[platform.small]\ncpus = 1", "it needs an engine"),
        ('[platform.small]\nengine = "dokcer"', "'docker'?"),
        ('[platform.small]\nengine = "kvm"\ncpu = 1', "'cpus'?"),
        ('[platform.small]\nengine = "kvm"\ncpus = 0.5', "kvm cannot take cpus=0.5"),
        ('[platform.small]\nengine = "kvm"\ncpus = [1]', "cpus must be text"),
        ('[platform.small]\nengine = "kvm"\ncpus = "default"', "Leave it out"),
        ('[platform.docker]\nengine = "docker"', "docker is a platform already"),
        ('[platform."a+b"]\nengine = "docker"', "a name has up to 40 letters"),
        ('[platform]\nengine = "docker"', "such as [platform.prod]"),
        (f"{SMALL}rounds = 3", "rounds must come before the first [platform"),
    ],
)
def test_a_mistake_is_named(plan, study, text, cause):
    with pytest.raises(UsageError) as error:
        plan(study(text))
    assert cause in str(error.value)


@pytest.mark.parametrize("platforms", ["kvm:cpus=1,memory=1g", "kvm:cpus=1,2"])
def test_a_comma_among_parameters_is_explained(plan, platforms):
    with pytest.raises(UsageError, match="A comma separates platforms"):
        plan("--platforms", platforms)
