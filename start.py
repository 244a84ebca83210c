#!/usr/bin/env python3
"""Sets Reconsider up in .venv, if it is not yet, and runs it. Needs only Python 3.11 or newer.

python start.py                  start the bot; with no token, the simulated server
python start.py test [ARGS]      run the tests
python start.py install [EXTRA]  only set up, with extras such as postgres, train or dev
python start.py COMMAND [ARGS]   run any `reconsider` command, such as doctor
"""

# Keeps this file readable by an older Python, which is then told what it lacks.
from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / "python"
# Holds a digest of what was last installed, then the extras.
STAMP = VENV / "reconsider-installed.txt"

# On Linux, PyPI's torch brings gigabytes of CUDA libraries. These give a CPU build instead: from
# wherever pip already looks, such as a mirror or a wheel folder, then from PyTorch's own index.
CPU_TORCH_SOURCES = (
    ["torch==2.13.0+cpu"],
    ["torch>=2.13", "--index-url", "https://download.pytorch.org/whl/cpu"],
)
FAIL_QUICKLY = ["--retries", "1", "--timeout", "15"]
HAS_TORCH = "import importlib.metadata as m; m.version('torch')"
# Any other failure, such as an unreadable .env, is left for `reconsider run` to explain.
NO_TOKEN = 3
HAS_TOKEN = f"import sys, bot.environment as e; sys.exit(0 if e.discord_token() else {NO_TOKEN})"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def python(*arguments: str, quiet: bool = False) -> int:
    """Run the environment's Python, keeping standard output free for results."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    command = [str(PYTHON), *arguments]
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)


def pip_install(*arguments: str, quiet: bool = False) -> bool:
    options = ["-qq", "--disable-pip-version-check"]
    if not sys.dont_write_bytecode:
        # Much quicker: Python compiles the few modules in use when it first imports them.
        options.append("--no-compile")
    return python("-m", "pip", "install", *options, *arguments, quiet=quiet) == 0


def create_environment() -> None:
    if any(SCRIPTS.glob("pip*")):
        return
    say(f"Creating {VENV}")
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)], stdout=sys.stderr):
        sys.exit("Cannot create it. On Debian or Ubuntu, run: sudo apt install python3-venv")


def install_cpu_torch() -> None:
    """Install torch first, so that pip does not choose a CUDA build later."""
    if sys.platform != "linux" or python("-c", HAS_TORCH, quiet=True) == 0:
        return
    say("Installing the CPU build of PyTorch (about 200 MB)")
    for source in CPU_TORCH_SOURCES:
        if pip_install("--no-deps", *FAIL_QUICKLY, *source, quiet=True):
            return
    say("No CPU build is within reach, so pip takes the usual one, which is several GB.")


def set_up(*wanted: str) -> None:
    """Install the project, unless this pyproject.toml and these extras are installed already."""
    project = (ROOT / "pyproject.toml").read_bytes()
    digest = hashlib.sha256(bytes(ROOT) + project).hexdigest()
    installed = STAMP.read_text().split() if STAMP.exists() else []
    if {digest, *wanted} <= set(installed):
        return
    import tomllib  # New in Python 3.11.

    known = tomllib.loads(project.decode())["project"]["optional-dependencies"]
    if not set(wanted) <= set(known):
        sys.exit(f"The extras are: {', '.join(known)}.")
    extras = sorted({*installed[1:], *wanted})
    create_environment()
    install_cpu_torch()
    say("Installing Reconsider and its libraries. The first time takes a few minutes.")
    if not pip_install("--editable", f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)):
        sys.exit("The installation failed; pip says why above. Run this again to resume.")
    STAMP.write_text(" ".join([digest, *extras]))


def hand_over(program: str, *arguments: str) -> NoReturn:
    """Become the program, so that it gets Ctrl+C and stop signals itself."""
    command = [str(SCRIPTS / program), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows has no real exec: wait, and leave Ctrl+C to the child.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def start_bot() -> NoReturn:
    os.chdir(ROOT)
    if python("-c", HAS_TOKEN, quiet=True) != NO_TOKEN:
        hand_over("reconsider", "run")
    say(
        "No Discord token is set, so this starts a simulated server (`reconsider try`).\n"
        f"For a real one, put DISCORD_TOKEN=... in {ROOT / '.env'} (see docs/installing.md).\n"
    )
    hand_over("reconsider", "try")


def main(arguments: list[str]) -> None:
    command, rest = (arguments[0], arguments[1:]) if arguments else (None, [])
    if command in ("-h", "--help"):
        print(__doc__)
    elif sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Reconsider needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    elif command == "install":
        set_up(*rest)
        say(f"Ready: {SCRIPTS / 'reconsider'}")
    elif command == "test":
        set_up("test")
        os.chdir(ROOT)
        hand_over("pytest", *rest)
    else:
        set_up()
        if command is None:
            start_bot()
        hand_over("reconsider", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
