"""guides.py SETTINGS FOLDER: writes the manual to FOLDER as gi-docgen takes it, and settings that list its pages."""

import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r"(!?)\[((?:`[^`]*`|[^]\[`])*)\]\((?!https?:)([^)#]*)(#[^)]*)?\)")
CODE = re.compile(r"(^```.*?^```$)", re.MULTILINE | re.DOTALL)
RENAMED = {"README.md": "overview.md", "CHANGELOG.md": "changelog.md"}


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


def main(settings: Path, folder: Path) -> None:
    listed = re.findall(r"^\| \[.*\]\((docs/.*?)\) \|", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    pages = {RENAMED.get(page, Path(page).name): ROOT / page for page in ["README.md", *listed, "CHANGELOG.md"]}
    for name, path in pages.items():
        (folder / name).write_text(converted(path.read_text("utf-8")), "utf-8")
    images = [str(path) for path in sorted((ROOT / "docs/figures").iterdir()) if path.suffix in (".jpg", ".svg")]
    lists = f"content_files = {json.dumps(list(pages))}\ncontent_images = {json.dumps(images)}\n"
    (folder / "with-guides.toml").write_text(settings.read_text("utf-8") + lists, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
