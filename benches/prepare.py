"""Gets the peers and the binary ready. It needs only the standard library."""

import argparse
import json
import os
import secrets
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEERS = HERE / ".peers"


def options(description: str) -> argparse.ArgumentParser:
    """The flags that every command here takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--python", type=Path, help="an interpreter that has the peers (default: install into .peers)")
    parser.add_argument("--binary", type=Path, help="the selten to run (default: build a release)")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**9), help="repeat a run (default: a fresh one)"
    )
    parser.add_argument("--ready", action="store_true", help=argparse.SUPPRESS)
    return parser


def install_peers() -> Path:
    python = PEERS / ("Scripts" if os.name == "nt" else "bin") / "python"
    wanted, installed = HERE / "requirements.txt", PEERS / "requirements.txt"
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        print(f"Installing the peers into {PEERS}. Gambit is compiled, which takes some minutes.", file=sys.stderr)
        venv.create(PEERS, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_bytes(wanted.read_bytes())
    return python


def build_selten() -> Path:
    target = HERE.parent / "target"
    subprocess.run(["cargo", "build", "--release", "--target-dir", target], cwd=HERE.parent, check=True)
    return target / "release" / "selten"


def build_both_interfaces() -> tuple[Path, Path]:
    """The command, and the program in `library.rs`. Built apart, each would compile the crate anew."""
    command = ["cargo", "build", "--release", "--bin", "selten", "--bench", "library", "--message-format", "json"]
    built = subprocess.run(command, cwd=HERE.parent, check=True, stdout=subprocess.PIPE)
    artifacts = [one for one in map(json.loads, built.stdout.splitlines()) if one.get("executable")]
    programs = {one["target"]["name"]: Path(one["executable"]) for one in artifacts}
    return programs["selten"], programs["library"]


def enter(arguments: argparse.Namespace) -> None:
    """Returns only under an interpreter that has the peers, with `arguments.binary` set."""
    if arguments.ready:
        return
    try:
        python = arguments.python or install_peers()
        binary = (arguments.binary or build_selten()).resolve(strict=True)
        sys.exit(subprocess.run([python, *sys.argv, "--binary", binary, "--ready"], check=False).returncode)
    except (OSError, subprocess.CalledProcessError) as fault:
        sys.exit(f"error: {fault}")
