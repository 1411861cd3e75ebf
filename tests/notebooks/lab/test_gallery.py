import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from argmine_papers.lab.gallery import attribution, write_gallery
from argmine_papers.lab.tables import Link, as_markdown
from support import save


def test_the_gallery_says_what_each_item_is_and_keeps_its_links(tmp_path):
    grid = [["Claim", "Scores"], ["a](../b", Link("Table 1", "potash2017/table1.md")]]
    files = {
        "rooney2012/figure2.txt": attribution("rooney2012/figure2") + "Accuracy at 0.5. More words.",
        "beyond/scorecard.md": as_markdown(grid, attribution("beyond/scorecard") + "As Potash et al. say: more"),
        "mine/table1.md": "My own table.",
    }
    shown = new_output("display_data", {"text/markdown": files["rooney2012/figure2.txt"]})
    save(tmp_path, {"notebooks/02.ipynb": nbformat.writes(new_notebook(cells=[new_code_cell(outputs=[shown])]))})
    write_gallery(save(tmp_path / "figures", files | {"rooney2012/figure2.runs": ""}))
    page = (tmp_path / "figures/README.md").read_text("utf-8")
    titles = [line.removeprefix("### ") for line in page.splitlines() if line.startswith("### ")]
    assert titles == ["Figure 2: Accuracy at 0.5", "As Potash et al. say", "My own table"]
    assert "Our version of Figure 2 of Rooney et al. 2012." in page
    assert "[records](rooney2012/figure2.runs) · drawn by [02](../notebooks/02.ipynb)" in page
    assert r"| a\](../b | [Table 1](potash2017/table1.md) |" in page
