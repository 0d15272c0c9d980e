"""Prints the licences of the crates that are linked into the libraries, which a binary package must carry."""

import json
import subprocess
from pathlib import Path


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> None:
    tree = cargo("tree", "--workspace", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, list[str]] = {}
    for crate in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            folder = Path(crate["manifest_path"]).parent
            files = sorted(path for path in folder.glob("[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*") if path.is_file())
            for text in [path.read_text("utf-8") for path in files] or [f"Its licence is {crate['license']}."]:
                users.setdefault(text.strip(), []).append(f"{crate['name']} {crate['version']}")
    for text, names in users.items():
        print(f"\n==== {', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main()
