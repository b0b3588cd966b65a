"""Each recipe of the manual, run as written on real files."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from lxml import etree

import rowmill
from support import ROOT

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")

RECIPES = dict(
    re.findall(
        r"^## (.*?)\n.*?```python\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.M | re.S
    )
)


@pytest.fixture
def cook(corpus, tmp_path, monkeypatch):
    """Runs a recipe among corpus files under the names that it uses, and gives its variables."""

    def run(title, files):
        for name, original in files.items():
            (tmp_path / name).symlink_to(corpus / original)
        monkeypatch.chdir(tmp_path)
        variables = {}
        exec(RECIPES[title], variables)
        return variables

    return run


def test_stack_exchange(cook):
    questions = cook("Stack Exchange", {"Posts.xml": "xml/stackexchange_posts.xml"})["questions"]
    expected = etree.parse("Posts.xml").xpath("row[@PostTypeId = 1 and @Score >= 5]/@Title")
    assert questions["Title"].to_pylist() == expected
    assert questions["CreationDate"][0].as_py() == datetime(2018, 2, 6, 20, 19, 50, 957000)


def test_wikipedia(cook):
    articles = cook("Wikipedia", {"pages-articles.xml": "xml/mediawiki_en.xml"})["articles"]
    texts = [text.text for text in etree.parse("pages-articles.xml").iter("{*}text")]
    assert articles["revision.text._text"].to_pylist() == texts
    assert articles["id"].to_pylist()[:2] == [217916, 3277686]
    revisions = rowmill.read("pages-articles.xml", rows="revision", context={"title": "../title"})
    assert revisions["title"].to_pylist() == articles["title"].to_pylist()


def test_apple_health(cook):
    made = cook("Apple Health", {"export.xml": "xml/apple_health_synthetic.xml"})
    assert made["records"].num_rows == 25
    assert made["records"]["HKAlgorithmVersion"].drop_null().to_pylist() == [2]
    assert made["pulse"]["value"].to_pylist() == [58, 60, 62, 59, 61, 57, 63]
    assert made["pulse"]["startDate"][0].as_py() == datetime(2026, 3, 1, 13, tzinfo=UTC)


def test_pubmed(cook):
    files = {name: f"xml/{name}" for name in ("pubmed2.xml", "pubmed4.xml")}
    first, _, last = cook("PubMed", files)["papers"].to_pylist()
    assert (first["pmid"], last["pmid"]) == (11748933, 27797938)
    assert [author["LastName"] for author in first["authors"][:2]] == ["Taddei", "Barbato"]
    assert "variants at the TERT gene region" in last["title"]


def test_dblp(cook):
    table = cook("DBLP", {"dblp.xml": "xml/dblp.xml", "dblp.dtd": "xml/dblp.dtd"})["publications"]
    assert table.num_rows == 44
    paper = next(row for row in table.to_pylist() if row["key"] == "persons/JohnLM94")
    assert paper["author"] == ["Werner John", "Dominik Ley", "Joachim Müller"]
    assert (paper["_tag"], paper["year"]) == ("inproceedings", 1994)


def test_openstreetmap(cook):
    made = cook("OpenStreetMap", {"map.osm": "xml/osm_munich.osm"})
    assert made["nodes"].num_rows == 28
    assert made["nodes"].to_pylist()[0] == {"id": 250870628, "lat": 48.1421982, "lon": 11.5412243}
    expected = etree.parse("map.osm").xpath("way/tag[@k = 'highway']/@v")
    assert made["roads"]["highway"].to_pylist() == expected
    road = made["roads"].to_pylist()[0]
    assert (road["name"], road["nd"][0]) == ("Arnulfstraße", {"ref": 21324374})


def test_bank_statements(cook):
    made = cook("ISO 20022 bank statements", {"camt053.xml": "xml/camt053_multi_statement.xml"})
    iban, day = "NL26VAYB8060476890", date(2014, 12, 31)
    assert [tuple(row.values()) for row in made["entries"].to_pylist()] == [
        (f"253EUR{iban}", iban, day, Decimal("8.85"), "EUR", "CRDT"),
        (f"254EUR{iban}", iban, day, Decimal("7.00"), "EUR", "DBIT"),
    ]


def test_crystal_reports(cook):
    with pytest.warns(rowmill.RowmillWarning, match="at Group/GroupFooter"):
        made = cook("Crystal Reports", {"report.xml": "crystal/boulder_2008_p008.xml"})
    assert made["details"].num_rows == 162
    candidate, total = made["details"].to_pylist()[1], made["totals"].to_pylist()[0]
    contest = "PRESIDENTIAL ELECTORS, Vote For 1"
    assert (candidate["@district_info"], candidate["@Tl_total_cand"]) == (contest, 5)
    assert (total["@district_info"], total["@Tl_total_votes"]) == (contest, 21)
