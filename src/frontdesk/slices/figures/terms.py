"""What a column measures, and which words of a sentence speak of the same, in any language.

A term is a measure from the lists below, such as "revenue", or else a word as it stands.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from frontdesk.slices.figures import vocabulary
from frontdesk.slices.figures.words import WORD, fold, singular

Terms = frozenset[str]
NAMES_REMEMBERED = 2048
BASE = "/"
"""Before a word that a figure is set against, such as the hour of "$40 per hour"."""

# A stem with `*` is also found inside a word, as in "Gesamtumsatz". A word may have two meanings.
_MONEY = {
    "revenue": "revenue sale turnover taking income earning spent gmv umsatz* erlos* einnahm*"
    " ingreso venta factur* chiffre recette vente fatturato ricavi receita venda omzet выручк*",
    "profit": "profit* earning income margin marge margen gewinn* beneficio ganancia utilidad"
    " loss net result verlust* perdida benefice utile lucro winst прибыл*",
    "cost": "cost cogs expense spend spent spending kosten* kostet ausgabe* coste costo gasto"
    " cuesta cout depense custo",
    "price": "price priced cost preis* kostet precio cuesta prix prezzo preco prijs цен*",
    "pay": "pay payroll wage salary lohn* gehalt* salari* sueldo nomina salaire paie",
    "freight": "freight shipping fracht* versand* flete envio fret",
    "tax": "tax vat steuer* mwst impuesto iva taxe tva",
    "budget": "budget* target presupuesto objetivo ziel",
}
_COUNTS = {
    "unit": "unit quantity qty piece item sold sale volume stuck* einheit* menge* artikel verkauf*"
    " absatz unidad* pieza articulo vendi* venta unite quantite vendu* pezzi unita",
    "order": "order sale transaction purchase bestell* auftrag* verkauf* pedido orden ordene venta"
    " commande vente ordini заказ*",
    "customer": "customer client buyer account kunde* kundin* cliente clienti klanten клиент*",
    "person": "people person employee staff headcount worker fte mitarbeit* beschaftigt* personen"
    " emplead* persona plantilla employe salarie personne dipendenti",
    "product": "product item sku artikel produkt* producto articulo produit prodotti",
    "store": "store shop branch branche filiale* laden geschaft* tienda sucursal* magasin negozi",
    "supplier": "supplier vendor lieferant* proveedor* fournisseur",
    "return": "return returned refund retour* rucksend* ruckgabe* devoluc*",
    "ticket": "ticket incidencia anfrage*",
    "invoice": "invoice rechnung* factura facture",
    "visit": "visit visitor session besuch* visita visitante visite visiteur",
    "stock": "stock inventory hand left remaining bestand* lager* existencia inventario quedan",
    "country": "country land lander landern pais paise",
    "category": "category kategorie* categoria categorie",
}
_TIMES = {
    "minute": "minute min minuten minuto",
    "hour": "hour hr hrs stunde* std hora heure ore",
    "day": "day tag tage tagen werktag* dia jour giorni dagen",
    "week": "week woche* semana semaine",
    "month": "month monat monate monaten mes mese moi",
    "year": "year jahr jahre jahren ano annee ans",
}
_RATIOS = {
    "ratio": "share ratio rate pct percent percentage proportion fraction anteil* quote* prozent*"
    " cuota tasa porcentaje participacion part taux",
}
_OTHERS = {
    "change": "change growth grew delta diff difference variance increase yoy mom wachstum*"
    " veranderung* differenz* crecimiento variacion cambio diferencia croissance evolution",
    "average": "average averaged averaging avg mean durchschnitt* schnitt promedio media medio"
    " moyen*",
    "discount": "discount rabatt* descuento remise",
    "rating": "rating rated score star bewert* valoracion puntuacion",
    "previous": "previous prev prior earlier vorjahr* vormonat* anterior precedent*",
    "maximum": "max maximum highest largest longest hochst* maximo",
    "minimum": "min minimum lowest smallest shortest niedrigst* minimo",
    "north": "north northern nord norden norte",
    "south": "south southern sud suden sur",
    "east": "east eastern ost osten",
    "west": "west western westen oeste ouest",
    "hectare": "hectare ha hektar hectarea",
    "kilogram": "kilogram kilo kg",
    "kilometre": "kilometre kilometer kilometro km",
    "litre": "litre liter litro",
    "millisecond": "millisecond ms",
    "reorder": "reorder meldebestand* mindestbestand* nachbestell* reposicion",
}
MONEY = frozenset(_MONEY)
COUNTS = frozenset(_COUNTS)
TIMES = frozenset(_TIMES)
UNITS = COUNTS | TIMES

_MEASURES = _MONEY | _COUNTS | _TIMES | _RATIOS | _OTHERS


def _terms_by_word() -> dict[str, set[str]]:
    terms: dict[str, set[str]] = {}
    for term, words in _MEASURES.items():
        for word in fold(words).split():
            terms.setdefault(word, set()).add(term)
    return terms


def _any_stem() -> re.Pattern[str]:
    """Grouped by their first letter, which makes a search several times faster."""
    stems = [word[:-1] for word in _TERMS_OF_WORD if word.endswith("*")]
    stems.sort(key=lambda stem: stem[0])
    groups = groupby(stems, key=lambda stem: stem[0])
    choices = [f"{first}(?:{'|'.join(stem[1:] for stem in group)})" for first, group in groups]
    return re.compile("|".join(choices))


_TERMS_OF_WORD = _terms_by_word()
_STEM = _any_stem()
_LISTED = frozenset(_TERMS_OF_WORD)
_KNOWN = frozenset(_MEASURES)
FILLERS = frozenset(singular(vocabulary.FILLERS).split())
_BASES = frozenset(vocabulary.BASES.split())
_INSIDE_A_NAME = re.compile(r"(?<=[a-z])(?=[A-Z\d]{2}|[A-Z][a-z]|[A-Z]$)")


@lru_cache(16_384)
def meanings(key: str) -> frozenset[str]:
    if key in FILLERS:
        return frozenset()
    if key.startswith(BASE):
        return frozenset(BASE + term for term in meanings(key[1:]))
    listed = _TERMS_OF_WORD.get(key) or {
        term for stem in _STEM.findall(key) for term in _TERMS_OF_WORD[f"{stem}*"]
    }
    return frozenset(listed or [key])


def terms_of(keys: Iterable[str]) -> Terms:
    words = frozenset(keys) - FILLERS
    joined = " ".join(words)
    listed = words if BASE in joined or _STEM.search(joined) else words & _LISTED
    return (words - listed).union(*map(meanings, listed)) if listed else words


def with_bases(keys: Sequence[str]) -> Sequence[str]:
    if _BASES.isdisjoint(keys):
        return keys
    return [BASE + key if before in _BASES else key for before, key in pairwise(["", *keys])]


@lru_cache(NAMES_REMEMBERED)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a column's name, be it `unit_price`, `unitPrice` or `Unit price`."""
    return tuple(WORD.findall(fold(_INSIDE_A_NAME.sub(" ", name))))


@lru_cache(NAMES_REMEMBERED)
def name_keys(name: str) -> tuple[str, ...]:
    return tuple(map(singular, name_words(name)))


@lru_cache(NAMES_REMEMBERED)
def name_terms(name: str) -> Terms:
    return terms_of(name_keys(name))


@lru_cache(16_384)
def is_known(key: str) -> bool:
    return not meanings(key).isdisjoint(_KNOWN)
