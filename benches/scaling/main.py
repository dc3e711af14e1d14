"""Times each built-in and property on generated inputs, at a usual size and at ten times that.

    cargo build --release && python3 benches/scaling/main.py [PATTERN]

It prints CPU times of the whole process, the peak memory, and the outcome at the larger size.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from families import FAMILIES, Family

MEMORY_CAP = 2 << 30


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: int
    outcome: str


def measure(tspec: str, spec: Path, cpu_cap: int) -> Measurement:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_cap, cpu_cap))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    # The filter leaves the declarations that the statement does not need unevaluated.
    command = [tspec, "check", "--format", "json", "--filter", "/*timed*/", str(spec)]
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, preexec_fn=cap)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        outcome = outcome_of(output.read()) if 0 <= child.returncode <= 3 else f"KILLED {child.returncode}"
    return Measurement(usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, outcome)


def outcome_of(document: bytes) -> str:
    report = json.loads(document)
    if not report["results"]:
        return "error: " + str(next(d["message"] for d in report["diagnostics"] if d["severity"] == "error"))
    result = report["results"][0]
    if result.get("verdict") == "unknown":
        return f"unknown: {result['message']}"
    return str(result.get("verdict", result.get("value")))


def time_family(family: Family, statements: list[str], tspec: str, cpu_cap: int, root: Path) -> None:
    folders = [root / f"{family.name}-{scale}" for scale in (1, 10)]
    for folder, scale in zip(folders, (1, 10)):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in family.files(family.usual_size * scale).items():
            (folder / name).write_text(text)
    for statement in statements:
        keyword, rest = statement.split(" ", 1)
        for folder in folders:
            declarations = (folder / "main.tspec").read_text()
            (folder / "case.tspec").write_text(f"{declarations}\n{keyword} /*timed*/ {rest};\n")
        small, large = (measure(tspec, folder / "case.tspec", cpu_cap) for folder in folders)
        print(
            f"{family.name:12} {small.seconds * 1000:6.0f} ms {large.seconds * 1000:6.0f} ms"
            f" {large.megabytes:5} MB  {statement[:60]:60}  {large.outcome[:70]}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regex for `family statement`")
    parser.add_argument("--tspec", default="target/release/tspec")
    parser.add_argument("--seconds", type=int, default=10, help="the CPU time for each run")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the inputs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for family in FAMILIES:
            wanted = [s for s in family.statements if re.search(options.pattern, f"{family.name} {s}")]
            if wanted:
                time_family(family, wanted, options.tspec, options.seconds, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
