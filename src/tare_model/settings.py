"""The options of `tare run`. The flags, their help, the TOML keys, `--like` and provenance all follow from this table.

A new option is a row here, a field of `Flags` and of a part of `Request`, and the code that uses it.
"""

from pathlib import Path

from tare_model import parsing
from tare_model.neighbour import KINDS, parse_limits
from tare_model.request import DEFAULT_ERA, LAUNCHES, SLICES, Request
from tare_model.setting import Reuse, Setting

DEFAULT_SCRATCH = Path("/var/tmp")
# What --tune changes, in that order. A governor cannot be set once SMT has taken its CPU away.
KNOB_NAMES = ("governor", "turbo", "smt", "numa", "swap")
TEXT, LIST, WHOLE, SWITCH = (str,), (list,), (int,), (bool,)
# A number that may be written with its unit, as in "30m".
AMOUNT = (str, float)
TAKE, ASK = Reuse.TAKE, Reuse.ASK


def untuned_knobs(request: Request) -> list[str] | None:
    if not request.method.tune:
        return None
    return [name for name in KNOB_NAMES if name not in request.method.tune] or None


# fmt: off
HTTP_SETTINGS = (
    Setting("port", "N", "--command or --image is a server on this port, under Tare's own HTTP load",
            parsing.parse_count),
    Setting("http", "PATH", "the path that the load asks for (default: /)"),
    Setting("rate", "N", "send this many requests a second, answered or not (default: as fast as it answers)"),
    Setting("http_method", "METHOD", "the requests' method (default: GET, or POST with --body)", spelling="--method"),
    Setting("header", "'NAME: VALUE'", "a header of the requests; may be repeated", repeats=True),
    Setting("body", "TEXT", "the requests' body, or @FILE"),
    Setting("connections", "N", "how many may be open (default: 16, or 1000 with --rate)"),
    Setting("duration", "TIME", "how long each load lasts (default: 2s, or 5s with --rate)", parsing.parse_duration),
)
SETTINGS = (
    # What to measure.
    Setting("host", "HOST", "the kind of machine, which sets the job counts (default: this machine's)", reuse=TAKE),
    Setting("platforms", "A,B",
            "the platforms to measure; native is added, unless workloads are compared (default: the study's)",
            parsing.parse_names, toml=LIST, in_study=True, reuse=TAKE),
    Setting("benchmarks", "X,Y", "the benchmarks to run (default: the study's)",
            parsing.parse_names, toml=LIST, in_study=True, reuse=TAKE),
    Setting("scale", "SCALE", "how much work each benchmark does: smoke, quick or paper (default: the study's)",
            toml=TEXT, in_study=True, reuse=TAKE, provenance=True),
    Setting("era", "ERA", f"the lock that tools and engines come from: {DEFAULT_ERA} (the default) or debian-13",
            reuse=TAKE, provenance=True, unset=DEFAULT_ERA),
    Setting("sweep", "KEY=V1,V2",
            "a case for each value of a parameter, of containers, or of {KEY} in the command; may be repeated",
            repeats=True, toml=(str, list), reuse=TAKE, droppable=True),

    # For how long.
    Setting("schedule", "slices|launches",
            "the platforms take turns at short slices, or run one at a time (default: slices below paper scale)",
            choices=(SLICES, LAUNCHES), toml=TEXT, reuse=TAKE, provenance=True),
    Setting("rounds", "N",
            "how many times each platform is started afresh (default: the study's, or as its budget allows)",
            parsing.parse_count, toml=WHOLE, in_study=True, reuse=TAKE),
    Setting("precision", "PERCENT", "add rounds until each interval is within this of its figure",
            parsing.parse_precision, toml=AMOUNT, reuse=TAKE, droppable=True, unit="%"),
    Setting("budget", "TIME",
            "add rounds for what is open, within this time (default: the study's; 1h with --precision)",
            parsing.parse_duration, toml=AMOUNT, reuse=TAKE, droppable=True, unit=" s"),
    Setting("seed", "N", "the seed that shuffles the platforms (default: random, and recorded)",
            parsing.parse_integer, toml=WHOLE, reuse=TAKE),
    Setting("timeout", "SECONDS", "when a tool counts as hung (default: 120 plus 20 times its expected time)",
            parsing.parse_number, toml=(float,), reuse=TAKE, unit=" s"),

    # The results.
    Setting("out", "DIR", "a new or empty folder for the results (default: one under results/)", Path),
    Setting("name", "TEXT", "the title of the report (default: the study or workload, and the host)",
            parsing.parse_title, toml=TEXT, reuse=TAKE),
    Setting("reference", "CASE", "the platform, label or case that ratios are taken against (default: native)",
            toml=TEXT, reuse=TAKE, droppable=True, unset="native"),
    Setting("max_loss", "PERCENT", "exit 1 if a case has surely lost more against its reference; writes comment.md",
            parsing.parse_percentage, toml=AMOUNT, reuse=TAKE, droppable=True, unit="%"),
    Setting("table", "", "print the whole table on a terminal too, before the summary"),
    Setting("scratch", "DIR", f"a folder on the disk to measure (default: {DEFAULT_SCRATCH})", Path, toml=TEXT),
    Setting("dry_run", "", "print the plan and its duration, and fetch nothing"),

    # Guests and clusters.
    Setting("guest_cpus", "N", "CPUs of each guest (default: all of this machine's)",
            parsing.parse_count, toml=WHOLE, in_study=True, reuse=TAKE, provenance=True),
    Setting("guest_memory", "MIB", "memory of each guest (default: 75% of this machine's, or what is free)",
            parsing.parse_count, toml=WHOLE, reuse=TAKE, provenance=True),
    Setting("dom0_cpus", "N", "CPUs of Xen's dom0 (default: the study's, or all)",
            parsing.parse_count, toml=WHOLE, in_study=True, reuse=TAKE, provenance=True),
    Setting("partition", "DEVICE", "an empty block device for kvm:partition or native:partition to overwrite",
            toml=TEXT, reuse=ASK, provenance=True),
    Setting("kubeconfig", "FILE", "the cluster for the platform kubernetes; needs --context",
            toml=TEXT, reuse=ASK, provenance=True),
    Setting("context", "NAME", "a context of that file; there is no default",
            toml=TEXT, reuse=ASK, qualifies="kubeconfig", provenance=True),

    # The user's own workload.
    Setting("command", "CMD", "time this line of shell in place of the study's benchmarks; repeat it to compare",
            repeats=True),
    Setting("image", "NAME|FILE",
            "time this image's or archive's command, or --command in it; repeat it to compare, or for --compose",
            repeats=True),
    Setting("dockerfile", "FILE", "as --image, for the image that this file builds; repeat it to compare",
            Path, repeats=True),
    Setting("revisions", "A,B", "compare the command in these revisions of the working folder's Git repository",
            parsing.parse_list),
    Setting("label", "NAME", "names each workload, in order (default: a, b and so on, or the revision)", repeats=True),
    Setting("setup", "CMD", "untimed, once: its files become part of the workload; one for all, or one for each",
            repeats=True),
    Setting("prepare", "CMD", "untimed, before each run of the command; one for all, or one for each", repeats=True),
    Setting("env", "NAME=VALUE", "a variable for the workload, or with NAME alone, yours; may be repeated",
            repeats=True),
    Setting("compose", "FILE", "start this Compose file's services; repeat it to add override files", Path,
            repeats=True),
    Setting("manifest", "FILE", "start the containers of this Kubernetes Pod or Deployment", Path),
    Setting("container", "LINE", "start this `docker run` or `podman run` line, which may also follow --"),
    Setting("load", "CMD", "time this line of shell against the services of --compose, from outside the platform"),
    Setting("failures", "REGEX", "finds the failed requests in the output of --load, if Tare does not know its tool"),
    Setting("requests", "REGEX", "finds the number of all requests there, which --max-errors then needs"),
    Setting("max_errors", "PERCENT", "the share of a load's requests that may fail in a round (default: 0)",
            parsing.parse_share, toml=AMOUNT, in_study=True, reuse=TAKE, provenance=True,
            label="errors allowed", unit="%"),
    Setting("warm", "", "repeat the command in one container, after a first run that is not scored",
            toml=SWITCH, in_study=True, reuse=TAKE, droppable=True, provenance=True, unset="no"),
    Setting("packages", "PACKAGE", "a Debian package for --command or --load; may be repeated",
            spelling="--with", repeats=True),
    Setting("with_nix", "INSTALLABLE", "a store path or flake output for the PATH of --command; may be repeated",
            repeats=True),
    Setting("mount", "DIR", "a folder to copy in, at the same path; may be repeated", Path, repeats=True),
    Setting("bind", "DIR", "as --mount, but the copy is a bind mount, like `docker run -v`", Path, repeats=True),
    Setting("from_machine", "", "run --command with this machine's own programs, read-only, and your PATH"),
    Setting("workdir", "DIR", "where the command starts (default: the current folder, if that is mounted)", Path),
    Setting("metric", "REGEX",
            "report the number that the one group of this pattern finds in the output; may be repeated", repeats=True),
    Setting("better", "higher|lower", "which way the number of --metric is better: once for all, or once for each",
            choices=("higher", "lower"), repeats=True),
    Setting("unit", "UNIT", "the unit of the number of --metric: once for all, or once for each", repeats=True),
    Setting("combine", "KIND",
            "what --metric is: a time, rate, plain number or percentile (default: as its unit or pattern says)",
            choices=("time", "rate", "plain", "percentile"), repeats=True),

    *HTTP_SETTINGS,

    # Other machines.
    Setting("ssh", "HOST", "measure this machine over SSH; may be repeated",
            repeats=True, reuse=ASK, droppable=True, provenance=True),
    Setting("peer", "HOST", "a second machine, reached over SSH, for the other end of the network tests",
            reuse=ASK, droppable=True, provenance=True,
            read=lambda request: request.machines.peer and request.machines.peer.destination),
    Setting("peer_address", "ADDRESS", "the peer's address on the link to measure (default: the one that SSH used)",
            reuse=ASK, qualifies="peer", provenance=True,
            read=lambda request: (request.machines.peer and request.machines.peer.address) or None),
    Setting("vm", "HOST", "a virtual machine, reached over SSH, for the platform vm",
            reuse=ASK, provenance=True, read=lambda request: request.machines.vm and request.machines.vm.destination),
    Setting("baseline", "DIR", "an earlier run whose native is borrowed, for Xen or a managed VM", Path,
            reuse=ASK, droppable=True, provenance=True,
            read=lambda request: request.machines.baseline and request.machines.baseline.folder),
    Setting("ssh_config", "FILE", "the SSH configuration (default: your own)", Path),

    # A quiet machine, or a loaded one.
    Setting("tune", "", "apply the remedies of `tare doctor` while the run lasts",
            toml=SWITCH, reuse=ASK, droppable=True, provenance=True, unset="no",
            read=lambda request: bool(request.method.tune) or None),
    Setting("tune_except", "A,B", f"what --tune leaves alone, of {', '.join(KNOB_NAMES)}",
            parsing.parse_names, toml=LIST, reuse=TAKE, qualifies="tune", provenance=True, read=untuned_knobs),
    Setting("cool_down", "CELSIUS", "wait for this temperature before each measurement",
            parsing.parse_temperature, toml=AMOUNT, reuse=TAKE, droppable=True, provenance=True,
            label="cool-down", unit=" °C"),
    Setting("cool_limit", "TIME", "the longest that each such wait lasts (default: 10m)",
            parsing.parse_duration, toml=AMOUNT, reuse=TAKE, qualifies="cool_down", unit=" s"),
    Setting("neighbour", "|".join(KINDS), "also measure each platform beside this competing work; may be repeated",
            choices=KINDS, repeats=True, toml=(str, list), reuse=TAKE, droppable=True, provenance=True),
    Setting("neighbour_command", "CMD", "as --neighbour, for this line of shell, which runs again whenever it ends",
            repeats=True, reuse=TAKE, droppable=True, provenance=True),
    Setting("neighbour_image", "NAME|FILE", "as --neighbour, for this image's command, or --neighbour-command in it",
            repeats=True, reuse=TAKE, droppable=True, provenance=True),
    Setting("neighbour_limits", "KEY=VALUE:...", "a neighbour's cpus, memory, weight or cpuset; repeat it to compare",
            parse_limits, repeats=True, reuse=TAKE, droppable=True, provenance=True),

    # Repeating a run.
    Setting("like", "DIR", "repeat this result folder's run, and list what differs", Path),
    Setting("without", "A,B", "settings of that run to leave out, such as ssh or tune; or a study's neighbour",
            parsing.parse_names),
)
# fmt: on
SETTINGS_BY_NAME = {setting.name: setting for setting in SETTINGS}


def arguments_to_repeat(request: Request) -> list[str]:
    """Return the flags of `run` that ask for this request again. The study and --scratch are not among them."""
    values = ((setting, setting.value_in(request)) for setting in SETTINGS if setting.is_recorded)
    # A paper's study chooses its own lists, and would measure all of one that is given.
    chosen = {"platforms", "benchmarks"}.difference(request.agenda.named) if request.agenda else set()
    given = ((setting, value) for setting, value in values if value is not None and setting.name not in chosen)
    arguments = [word for setting, value in given for word in setting.as_arguments(value)]
    if request.variation.without_neighbour:
        arguments.append("--without=neighbour")
    return arguments + request.variation.workload_flags


def describe_settings(request: Request, only_provenance: bool = False) -> dict[str, str]:
    """Return each recorded setting in words. One that was not given is included, so that two runs can be compared."""
    return {
        setting.title: setting.describe(request)
        for setting in SETTINGS
        if setting.is_recorded and (setting.provenance or not only_provenance)
    }
