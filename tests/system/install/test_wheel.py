import subprocess

from running import UV
from system.install.check import CHECKOUT, check


def test_the_wheel_works_outside_the_checkout(tmp_path):
    # Built in .venv as `make setup` builds, so that Cargo finds its release build fresh.
    command = [UV, "build", "--wheel", "--no-build-isolation", "--out-dir", tmp_path]
    subprocess.run([*command, "--python", ".venv/bin/python"], cwd=CHECKOUT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    check(wheel, UV)
