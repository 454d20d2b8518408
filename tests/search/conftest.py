import io

import pytest

BILLING = """\
---
title: Billing
---
[Home](index.md) | [Billing](billing.md)

## Refunds

Refunds reach your card within 14 days. Gift cards are never refunded.

## Invoices

An invoice is sent on the first day of each month. Ask support to change its address.
"""
SHIPPING = """\
<title>Shipping</title><nav>Parcels Refunds Contact</nav>
<h2>Parcels</h2><p>Parcels leave our depot in Bergen. A courier brings them to your door.</p>
"""


@pytest.fixture(scope="session")
def pdf():
    def written(*pages):
        """A page is a list of lines: a text, its height in points, and any of Matplotlib's font options."""
        from matplotlib import rc_context
        from matplotlib.backends.backend_pdf import PdfPages
        from matplotlib.figure import Figure

        with rc_context({"pdf.fonttype": 42}), PdfPages(content := io.BytesIO()) as file:
            for lines in pages:
                figure = Figure((8, 10))
                for text, height, *font in lines:
                    figure.text(0.1, height / 720, text, **{"size": 10, **dict(*font)})
                if not lines:
                    figure.figimage([[0, 1], [1, 0]])
                file.savefig(figure)
        return content.getvalue()

    return written


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs/guides").mkdir(parents=True)
    (tmp_path / "docs/guides/billing.md").write_text(BILLING, encoding="utf-8")
    (tmp_path / "docs/shipping.html").write_text(SHIPPING, encoding="utf-8")
    (tmp_path / "docs/hours.txt").write_text("The shop opens at nine. It is closed on Sundays.\n")
    return tmp_path / "docs"
