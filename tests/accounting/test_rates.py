import io
import zipfile
from datetime import UTC, date, datetime, timedelta

import pytest

from remitgate.accounting.imports.options import ImportOptions
from remitgate.accounting.rates.tables import read_rates
from remitgate.kernel.errors import InputError
from tests.checker.test_evidence import check_file
from tests.support.company import remitgate, submit

DAILY = (
    "Date, USD, JPY, CZK, DKK, GBP, CHF, \n15 January 2027, 1.25, 160.00, 25.000, 7.4600, 0.80000, 1.0000, \n"
)
HISTORY = (
    "Date,USD,JPY,CYP,CZK,DKK,GBP,CHF,\n2027-01-15,1.25,160,N/A,25,7.46,0.8,1,\n"
    "2007-12-31,1.5,165,0.585,26,7.45,0.7,1.6,\n"
)
XML = (
    '<?xml version="1.0"?><gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" '
    'xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref"><Cube><Cube time="2027-01-15">'
    '<Cube currency="USD" rate="1.25"/><Cube currency="JPY" rate="160.000"/><Cube currency="GBP" rate="0.8"/>'
    "</Cube></Cube></gesmes:Envelope>"
)


def zipped(*texts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for place, text in enumerate(texts):
            archive.writestr(f"{place}.csv", text)
    return buffer.getvalue()


def read(data, home="USD", per=None, **options):
    data = data.encode() if isinstance(data, str) else data
    table = read_rates("rates.csv", data, home, date(2026, 1, 1), per, ImportOptions(**options))
    assert {rate.day for rate in table.rates} == {date(2027, 1, 15)}
    return {rate.currency: str(rate.worth) for rate in table.rates}


@pytest.mark.parametrize("data", [DAILY, HISTORY, XML, zipped(DAILY)], ids=["daily", "history", "xml", "zip"])
def test_the_ecbs_files_are_inverted_or_crossed_through_the_euro(data):
    assert read(data, "EUR").items() >= {"USD": "0.8", "JPY": "0.00625", "GBP": "1.25"}.items()
    assert read(data, "USD").items() >= {"EUR": "1.25", "JPY": "0.0078125", "GBP": "1.5625"}.items()


@pytest.mark.parametrize(
    ("text", "per"),
    [
        ("Date,Currency,Rate\n2027-01-15,EUR,1.250\n", "unit"),
        ("Date,Currency,Rate\n2027-01-15,eur,0.8\n", "USD"),
        ("Rates\nDate;today\n\nDatum;Währung;Kurs\n\n15.01.2027;Euro (EUR);1,25\nSource: our bank\n", "unit"),
        ("Effective date,From,To,Exchange rate\n1/15/2027,EUR,USD,1.25\n", None),
        ("Date,Base,Currency,Rate\n2027-01-15,USD,EUR,0.8\n2027-01-15,USD,USD,1\n", None),
        ("Date,Pair,Rate\n2027-01-15,EUR/USD,1.25\n", None),
        ("Date,Code,Units per USD,USD per unit\n2027-01-15,EUR,0.8,1.25\n", None),
        ("Date,Currency,Rate to USD\n2027-01-15,EUR,$1.25\n2027-01-15,Gold,3\n", None),
        ("Currency,Currency Code,Currency Units per $1,Start date\nEuro,EUR,0.8,15/01/2027\n", None),
        ("Date,Units,Currency,Rate\n2027-01-15,100,EUR,125\n", "unit"),
        ("Date,100 EUR\n2027-01-15,125\n", "unit"),
        ("Date\tEURUSD\n15 Jan 2027\t1.25\n", None),
    ],
)
def test_a_table_as_people_save_it(text, per):
    assert read(text, per=per) == {"EUR": "1.25"}


@pytest.mark.parametrize(
    ("data", "per", "says"),
    [
        (
            "Date,Currency,Rate\n2027-01-15,EUR,1.25\n",
            None,
            "If 1 EUR is 1.25 USD, say that they are per foreign unit",
        ),
        ("Date,EUR,GBP\n2027-01-15,1.25,1.5\n", None, "which way round"),
        (DAILY, "unit", "its rates are per EUR"),
        ("Date,Currency,Rate\n2027-01-15,EUR,1,25\n", "unit", "row 2 has more values"),
        ("Date;Currency;Rate\n2027-01-15;EUR;1,250\n", "unit", "--decimal"),
        ("Date,Currency,Rate\n01/02/2027,EUR,1.25\n", "unit", "--dates"),
        ("Date,Currency,Rate\n2027-01-15,EUR,0\n", "unit", "row 2: '0' is no rate"),
        ("Date,Currency,Rate\n2027-01-15,EUR,1.2\n2027-01-15,EUR,1.3\n", "unit", "two rates"),
        ("Date,Currency,Units per £1\n2027-01-15,EUR,1.2\n", None, "no rate from or to USD"),
        ("Currency,Rate\nEUR,1.2\n", "unit", "no column for the date"),
        ("Date,Note\n2027-01-15,x\n", "unit", "needs columns"),
        ("Date,Currency,Rate\n", "unit", "no rates under"),
        (XML[:-9], None, "not well-formed"),
        ("<html><p>Sign in</p></html>", None, "not the ECB's"),
        pytest.param(zipped(DAILY, DAILY), None, "holds 2 files", id="two files"),
        pytest.param(zipped(DAILY)[:-9], None, "cannot be opened", id="cut short"),
    ],
)
def test_a_doubt_or_a_fault_is_named(data, per, says):
    with pytest.raises(InputError, match=says):
        read(data, per=per)


def test_a_controller_imports_rates_and_a_waiting_bill_is_paid(company, tmp_path):
    def importing(rows, *flags, exits=0):
        today = datetime.now(UTC).date()
        lines = [f"{today - timedelta(age)},USD,{worth}" for age, worth in rows.items()]
        (tmp_path / "rates.csv").write_text("\n".join(["Date,Currency,Rate in EUR", *lines]))
        return remitgate("books", "rates", "import", tmp_path / "rates.csv", *flags, exits=exits)

    remitgate("admin", "people", "add", "ann", "--role=controller", "--limit=1000")
    bill = submit("1", 1200, currency="USD")
    refused = remitgate("attest", bill, "--as=ann", exits=1).out
    assert "books rates import" in refused and "over_limit" not in refused
    assert remitgate("books", "rates", "list", "--json").json[0]["source"] == "missing"
    assert "A rate counts for 35 days" in importing({36: "0.8"}, exits=2).err
    assert "Would import" in importing({0: "0.5"}, "--dry-run").out
    assert [each["rate"] for each in importing({9: "0.7", 1: "0.8"}, "--json").json["rates"]] == ["0.8"]
    remitgate("approve", bill, "--as=ann")
    assert "rate_leaps" in importing({0: "0.9"}, exits=1).out
    importing({0: "0.9"}, "--reason=The dollar rose")
    assert "1 USD = 0.9 EUR" in remitgate("books", "rates", "list").out
    assert "960.00 EUR, at the rate 0.8 of" in remitgate("show", bill).out
    remitgate("pay", "--out", tmp_path / "run.xml")
    assert "REFUSED" not in check_file(tmp_path / "run.xml")
