"""`--with-nix` builds as the user's plain `nix` would. The registry and the binary cache are folders of the test's."""

import json
import secrets
from pathlib import Path

from harness import SYSTEM, call, instantiate, table, tare


def test_a_name_in_the_users_registry_is_found_and_its_package_comes_from_their_cache(tmp_path: Path) -> None:
    # No builder can make it, so only a cache can supply it.
    (package := tmp_path / f"greet-{secrets.token_hex(4)}" / "bin").mkdir(parents=True)
    (package / "greet").write_text("#!/bin/sh\necho score 7\n")
    (package / "greet").chmod(0o755)
    digest = call("nix-hash", "--type", "sha256", package.parent).stdout.strip()
    derivation = f"""derivation {{ name = "{package.parent.name}"; system = "{SYSTEM}"; builder = "/none";
        outputHashMode = "recursive"; outputHashAlgo = "sha256"; outputHash = "{digest}"; }}"""
    cache = f"file://{tmp_path}/cache"
    call("nix", "store", "add-path", "--store", cache, package.parent)
    assert not Path(call("nix-store", "--query", "--outputs", instantiate(derivation)).stdout.strip()).exists()

    (flake := tmp_path / "flake").mkdir()
    (flake / "flake.nix").write_text(f"{{ outputs = _: {{ packages.{SYSTEM}.greet = {derivation}; }}; }}")
    entry = {"from": {"type": "indirect", "id": "nixpkgs"}, "to": {"type": "path", "path": str(flake)}}
    (tmp_path / "registry.json").write_text(json.dumps({"version": 2, "flakes": [entry]}))
    (tmp_path / "nix.conf").write_text(
        f"flake-registry = {tmp_path}/registry.json\nsubstituters = {cache}\nsubstitute = true\n"
    )
    # NIX_CONFIG would outrank what ./tare sets, and a file does not.
    users = {"NIX_USER_CONF_FILES": f"{tmp_path}/nix.conf", "NIX_CONFIG": "", "TARE_USER_NIX_CONFIG": ""}
    options = ["--command=greet", "--metric=^score (.*)", "--better=higher", "--platforms=native", "--rounds=1"]
    tare("run", *options, "--with-nix=nixpkgs#greet", f"--out={tmp_path}/out", env=users)
    assert [float(row["value"]) for row in table(tmp_path / "out/samples.csv")] == [7]
