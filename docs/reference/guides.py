"""guides.py SETTINGS FOLDER: writes the manual to FOLDER as gi-docgen takes it, and settings that list its pages."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r"(!?)\[((?:`[^`]*`|[^]\[`])*)\]\((?!https?:)([^)#]*)(#[^)]*)?\)")
CODE = re.compile(r"(^```.*?^```$)", re.MULTILINE | re.DOTALL)
RENAMED = {"README.md": "overview.md", "CHANGELOG.md": "changelog.md"}
# gi-docgen's links by C name take a constructor for a method, and lead nowhere.
LINK_KINDS = {"constructor": "ctor", "method": "method", "function": "func"}


def relinked(link: re.Match[str]) -> str:
    """The site has the pages and their pictures in one folder, and no other file of the checkout."""
    mark, text, target, anchor = link.groups("")
    name = RENAMED.get(Path(target).name, Path(target).name)
    if mark or not target or name.endswith(".md"):
        return f"{mark}[{text}]({name.replace('.md', '.html')}{anchor})"
    return text if "`" in text else f"{text} (`{target.removeprefix('../')}`)"


def converted(page: str) -> str:
    title, body = page.removeprefix("# ").split("\n", 1)
    parts = (part if CODE.match(part) else LINK.sub(relinked, part) for part in CODE.split(body))
    return f"Title: {title.replace('CudaGst', 'Overview')}\n{''.join(parts)}"


def driver_calls() -> str:
    """A page that leads from the driver's functions to ours, since the site's search knows only our names."""
    callers = defaultdict(list)
    for owner in ElementTree.parse(ROOT / "gir/CudaGst-1.0.gir").iter():
        scope = "CudaGst" if owner.tag.endswith("}namespace") else f"CudaGst.{owner.get('name')}"
        for tag, kind in LINK_KINDS.items():
            for function in owner.iterfind(f"{{*}}{tag}"):
                for call in re.findall(r"`(\w+)`", function.findtext("{*}doc", "").partition("CUDA calls:")[2]):
                    callers[call].append(f"[{kind}@{scope}.{function.get('name')}]")
    rows = (f"| `{call}` | {', '.join(functions)} |\n" for call, functions in sorted(callers.items()))
    return f"Title: Driver calls\n\n| Call | Made by |\n|---|---|\n{''.join(rows)}"


def main(settings: Path, folder: Path) -> None:
    listed = re.findall(r"^\| \[.*\]\((docs/.*?)\) \|", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    pages = {
        RENAMED.get(page, Path(page).name): converted((ROOT / page).read_text("utf-8"))
        for page in ["README.md", *listed, "CHANGELOG.md"]
    } | {"driver-calls.md": driver_calls()}
    for name, text in pages.items():
        (folder / name).write_text(text, "utf-8")
    images = [str(path) for path in sorted((ROOT / "docs/figures").iterdir()) if path.suffix in (".jpg", ".svg")]
    lists = f"content_files = {json.dumps(list(pages))}\ncontent_images = {json.dumps(images)}\n"
    (folder / "with-guides.toml").write_text(settings.read_text("utf-8") + lists, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
