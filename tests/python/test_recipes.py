"""Each recipe of the manual, run as written on real files, or on files of the same shape."""

import gzip
import json
import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from lxml import etree

import rowmill
from support import ROOT, warned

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


def rows_of(query):
    return [tuple(row.values()) for row in pa.table(query).to_pylist()]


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
    tree = etree.parse("export.xml")
    systolic, diastolic = map(int, tree.xpath("Correlation/Record/@value"))
    assert rows_of(made["pressure"]) == [(datetime(2026, 3, 8, 1, tzinfo=UTC), systolic, diastolic)]
    measures = rowmill.read_tables(
        "export.xml", rows="/HealthData/Record", split_by="type", types={"*.startDate": "string"}
    )
    pulse = measures["HKQuantityTypeIdentifierRestingHeartRate"]
    assert pulse["value"].to_pylist() == [58, 60, 62, 59, 61, 57, 63]
    assert pulse["startDate"][0].as_py() == "2026-03-01 08:00:00 -0500"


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
    roads = cook("OpenStreetMap", {"map.osm": "xml/osm_munich.osm"})["roads"]
    tree = etree.parse("map.osm")
    places = {n.get("id"): [float(n.get("lon")), float(n.get("lat"))] for n in tree.iter("node")}
    expected = sorted(
        (int(way.get("id")), kind, [places[ref] for ref in way.xpath("nd/@ref") if ref in places])
        for way in tree.iter("way")
        for kind in way.xpath("tag[@k = 'highway']/@v")
    )
    assert rows_of(roads) == expected != []
    options = {"pivot": {"tag": ("@k", "@v")}, "columns": ["id", "name", "highway"]}
    assert rowmill.read("map.osm", rows="/osm/way", **options)["name"][0].as_py() == "Arnulfstraße"


def test_bank_statements(cook):
    made = cook("ISO 20022 bank statements", {"camt053.xml": "xml/camt053_multi_statement.xml"})
    iban, day = "NL26VAYB8060476890", date(2014, 12, 31)
    assert rows_of(made["entries"]) == [
        (iban, day, "EUR", Decimal("8.85")),
        (iban, day, "EUR", Decimal("-7.00")),
    ]
    context = {"opening": "../Bal[Tp/CdOrPrtry/Cd='OPBD']/Amt"}
    openings = etree.parse("camt053.xml").xpath("//*[*/*/* = 'OPBD']/*[@Ccy]/text()")
    table = rowmill.read("camt053.xml", rows="Ntry", context=context)
    assert table["opening"].to_pylist() == list(map(float, openings))


def test_fhir(cook, tmp_path):
    def observation(reference, code, value):
        codings = [{"system": "urn:local", "code": "29463-7"}]
        return {
            "resourceType": "Observation",
            "code": {"coding": [*codings, {"system": "http://loinc.org", "code": code}]},
            "subject": {"reference": reference},
            "effectiveDateTime": "2024-05-01T10:00:00+02:00",
            "valueQuantity": {"value": value, "unit": "kg"},
        }

    (tmp_path / "bundles").mkdir()
    resources = []
    for name, prefix, weight in [("a-1", "urn:uuid:", 70), ("b-2", "Patient/", 81.5)]:
        held = [
            observation(prefix + name, "29463-7", weight),
            {
                "id": name,
                "birthDate": "1980-02-03",
                "resourceType": "Patient",
                "name": [{"given": ["A"]}],
            },
            {"resourceType": "Organization", "id": name, "name": "Clinic"},
            observation(prefix + name, "8302-2", 180),
        ]
        entries = [{"fullUrl": f"urn:{name}:{n}", "resource": one} for n, one in enumerate(held)]
        bundle = {"resourceType": "Bundle", "type": "collection", "entry": entries}
        (tmp_path / f"bundles/{name}.json").write_text(json.dumps(bundle, indent=1))
        resources += held
    born, seen = date(1980, 2, 3), datetime(2024, 5, 1, 8, tzinfo=UTC)
    weights = cook("FHIR", {})["weights"]
    assert rows_of(weights) == [("a-1", born, seen, 70), ("b-2", born, seen, 81.5)]

    options = {"rows": "/entry/resource", "split_by": "resourceType"}
    bulk = "\n".join(map(json.dumps, resources)).encode()
    tables = rowmill.read_tables(bulk, split_by="resourceType")
    assert tables == rowmill.read_tables("bundles/*.json", **options)
    tables = rowmill.read_tables("bundles/*.json", context={"url": "../fullUrl"}, **options)
    assert tables["Patient"]["url"].to_pylist() == ["urn:a-1:1", "urn:b-2:1"]


def test_price_transparency(cook, tmp_path):
    def rate(groups, *prices):
        return {
            "negotiated_prices": [
                {"negotiated_type": kind, "negotiated_rate": amount, "service_code": ["01", "11"]}
                for kind, amount in prices
            ],
            "provider_references": groups,
        }

    visit = [rate([1], ("negotiated", 150.1), ("percentage", 65)), rate([1, 2], ("derived", 99))]
    document = {
        "reporting_entity_name": "Insurer",
        "in_network": [
            {"billing_code": "0200", "negotiated_rates": [rate([2], ("per diem", 5500))]},
            {"negotiated_rates": visit, "billing_code": "99214"},
        ],
        "provider_references": [
            {
                "provider_groups": [{"npi": [npi], "tin": {"type": "ein"}}],
                "provider_group_id": group,
            }
            for group, npi in [(1, 1111111111), (2, 2222222222)]
        ],
    }
    (tmp_path / "in-network.json.gz").write_bytes(gzip.compress(json.dumps(document).encode()))
    assert rows_of(cook("Price transparency", {})["prices"]) == [
        (1111111111, "derived", 99),
        (1111111111, "negotiated", Decimal("150.1")),
        (1111111111, "percentage", 65),
        (2222222222, "derived", 99),
    ]


def test_crystal_reports(cook):
    made, said = warned(cook, "Crystal Reports", {"report.xml": "crystal/boulder_2008_p008.xml"})
    assert any("at Group/GroupFooter" in text for text in said)
    assert made["details"].num_rows == 162
    candidate, total = made["details"].to_pylist()[1], made["totals"].to_pylist()[0]
    contest = "PRESIDENTIAL ELECTORS, Vote For 1"
    assert (candidate["@district_info"], candidate["@Tl_total_cand"]) == (contest, 5)
    assert (total["@district_info"], total["@Tl_total_votes"]) == (contest, 21)
