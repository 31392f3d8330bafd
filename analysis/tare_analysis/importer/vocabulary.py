"""The words by which people head the columns and rows of a table of measurements."""

import re


def any_word(words: str) -> re.Pattern[str]:
    """Match any of these where no letter touches it, so that `docker_sd` has `sd`, and `systemd` does not."""
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(words.split())})(?![^\W\d_])", re.IGNORECASE)


# These number the values, and do not say that the platforms took turns.
COUNTER = any_word(
    "runs? rounds? trials? iter(?:ations?)? rep(?:s|eats?|etitions?)? samples? attempts? try pass "
    "lauf durchlauf runde versuch messung essai"
)
# These may number the values, or the tests.
NUMBERING = any_word("index idx id no nr num number n")
# These tell one test from another.
TEST = any_word(
    "tests? test_?names? test_?cases? benchmarks? bench workloads? names? tasks? job cases? scenarios? programs? "
    "app(?:lications?)? suites? operations? commands? steps? phases? stages? query metrics? "
    "stat(?:istic)?s? percentiles?"
)
# So do these, if they vary.
PARAMETER = any_word(
    "threads? n_?threads size block_?size bs bytes length cpus v?cores vcpus jobs procs processes workers clients "
    "containers connections conns concurrency users batch depth iodepth qd level "
    "scale count files rows requests rate mode config"
)
# These say something of a run, and are no measurement of a platform.
REMARK = any_word(
    "notes? comments? remarks? dates? days? time timestamp datetime when started? ended? operator commit "
    "revision version seed pid exit status temp(?:erature?)? celsius load(?:avg)? freq(?:uency)? [mg]hz "
    "cpu util usage ram mem(?:ory)? rss fan power watts "
    "datum bemerkung kommentar"
)
# These are worked out from other columns.
DERIVED = any_word(
    "ratio overhead speed_?up slow_?down diff(?:erence)? delta change factor relative rel vs percent pct "
    "std? std_?dev stdev sd deviation var(?:iance)? sem stderr err(?:ors?)? ci cv"
)
# These are worked out from other rows, or from other columns.
SUMMARY = any_word(
    "(?:geo)?mean average avg median min(?:imum)? max(?:imum)? sum (?:sub)?total overall std std_?dev stdev sd "
    "deviation variance stderr sem mittel(?:wert)? durchschnitt summe gesamt standardabweichung moyenne médiane "
    "écart somme promedio media mediana suma ø σ 平均 合計 合计"  # noqa: RUF001
)
# A heading with one of these is a platform's, whatever its values look like.
PLATFORM = any_word(
    "native bare baremetal metal host docker podman container containerd lx[cd] incus nspawn bubblewrap bwrap gvisor "
    "runsc runc crun kata kubernetes k8s k3s kvm qemu tcg xen vm guest microvm firecracker vmware virtualbox hyper "
    "wsl apptainer singularity"
)
# Phoronix writes HIB and LIB.
DIRECTIONS = {"higher": "higher", "lower": "lower", "hib": "higher", "lib": "lower"}
