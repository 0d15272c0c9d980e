"""The manual and the reference are one site, whose guides' links all lead somewhere."""

import re

from installing import CHECKOUT, RELEASING, run


def test_every_guide_is_there_with_its_links():
    run(CHECKOUT / "scripts/reference", env=RELEASING)
    site = CHECKOUT / "build/docs/reference/CudaGst-1.0"
    index = (site / "index.html").read_text()
    assert "../CudaGstVideo-1.0/index.html" in index and (site / "../CudaGstVideo-1.0/index.html").exists()
    row = (site / "driver-calls.html").read_text().partition("cuMemAllocManaged")[2].partition("</tr>")[0]
    assert 'href="ctor.Buffer.new_managed.html"' in row
    for name in ["overview", "changelog", "driver-calls", *(page.stem for page in CHECKOUT.glob("docs/*.md"))]:
        assert f'href="{name}.html"' in index
        page = (site / f"{name}.html").read_text()
        for file, anchor in re.findall(r'(?:href|src)="(?!https?:)([^"#]*)#?([^"]*)"', page):
            target = site / (file or f"{name}.html")
            assert target.exists() and (not anchor or f'id="{anchor}"' in target.read_text()), (name, file, anchor)
