from debian.deb822 import Packages

from tare_cli.backend.apt_lock import pin_packages


def package(name, **fields):
    return Packages({"Package": name, "Version": "1", "Filename": f"pool/{name}.deb", "SHA256": "0", **fields})


def test_a_dependency_is_the_alternative_or_provider_that_apt_chose():
    chosen = [
        package("tool", Depends="absent | present (>= 1), blas, python3:any", **{"Pre-Depends": "libc"}),
        package("present"),
        package("openblas", Provides="blas (= 3), lapack"),
        package("python3"),
        package("libc"),
    ]
    assert pin_packages(chosen)["tool"]["depends"] == ["libc", "openblas", "present", "python3"]
