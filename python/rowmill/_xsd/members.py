"""The columns that each complex type of an XSD gives, taken from the objects of xmlschema."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

_XSD = "{http://www.w3.org/2001/XMLSchema}"
_MAX_DECIMAL_DIGITS = 38
_DEFAULT_SCALE = 18
_INT64_DIGITS = 18

# Any other simple type is a string. xs:float is read as a double, so that no digit is rounded away.
_TYPES = {
    "boolean": "bool",
    "byte": "int8",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "integer": "int64",
    "unsignedByte": "uint8",
    "unsignedShort": "uint16",
    "unsignedInt": "uint32",
    "unsignedLong": "uint64",
    "decimal": "decimal",
    "float": "float64",
    "double": "float64",
    "date": "date",
    "time": "time",
    "dateTime": "timestamp[us,UTC]",
}


class Member(NamedTuple):
    name: str
    type: str
    """As `types` spells it, without the list around an element that repeats."""
    target: int | None = None
    """For a struct, the index of its members in the graph."""
    repeats: bool = False
    is_attribute: bool = False


Graph: TypeAlias = list[list[Member]]
"""The members of each complex type. Those of the document, its possible roots, come first."""


def make_graph(schema: Any) -> Graph:
    walk = _Walk(schema)
    roots = [one for one in schema.maps.elements.values() if not one.name.startswith(_XSD)]
    graph = [_unique([walk.element(root, repeats=False) for root in roots])]
    # Describing a type appends those that it uses.
    graph += (walk.members(complex_type) for complex_type in walk.structs)
    return graph


class _Walk:
    def __init__(self, schema: Any) -> None:
        self.structs: list[Any] = []
        self._numbers: dict[Any, int] = {}
        # With xsi:type, an element can have any type that is derived from its own.
        self._derived: dict[Any, list[Any]] = defaultdict(list)
        for one in schema.maps.types.values():
            if one.is_complex() and not one.name.startswith(_XSD):
                for base in list(_ancestry(one))[1:]:
                    if base.is_complex() and not (base.name or "").startswith(_XSD):
                        self._derived[base].append(one)

    def element(self, declaration: Any, repeats: bool) -> Member:
        own = declaration.type
        if own.name == f"{_XSD}anyType":
            return Member(declaration.local_name, "raw", repeats=repeats)
        if not any(map(_has_members, [own, *self._derived[own]])):
            return Member(declaration.local_name, _spell_type(own), repeats=repeats)
        if own not in self._numbers:
            self.structs.append(own)
            self._numbers[own] = len(self.structs)
        return Member(declaration.local_name, "struct", self._numbers[own], repeats)

    def members(self, complex_type: Any) -> list[Member]:
        variants = [complex_type, *self._derived[complex_type]]
        attributes = [
            Member(attribute.local_name, _spell_type(attribute.type), is_attribute=True)
            for variant in variants
            for attribute in _attributes(variant)
        ]
        groups = [variant.content for variant in variants if not variant.has_simple_content()]
        counts: Counter[str] = Counter()
        for group in groups:
            counts |= _count_occurrences(group)
        children = [
            self.element(child, counts[child.local_name] > 1)
            for group in groups
            for child in _children(group)
        ]
        has_text = complex_type.has_simple_content() or any(one.mixed for one in variants)
        text = [Member("_text", _spell_type(complex_type))] if has_text else []
        return _unique([*attributes, *children, *text])


def _unique(members: list[Member]) -> list[Member]:
    """Namesakes, as from two namespaces, share an entry. It is a string if their types differ."""
    by_name: dict[tuple[str, bool], Member] = {}
    for member in members:
        key = (member.name, member.is_attribute)
        known = by_name.setdefault(key, member)
        if known.type != member.type and known.target is None:
            by_name[key] = known._replace(type="string") if member.target is None else member
    return list(by_name.values())


def _ancestry(xsd_type: Any) -> Iterator[Any]:
    while xsd_type is not None:
        yield xsd_type
        xsd_type = xsd_type.base_type


def _attributes(complex_type: Any) -> list[Any]:
    """A wildcard has no name."""
    declared = complex_type.attributes.items()
    return [one for name, one in declared if name is not None and one.use != "prohibited"]


def _has_members(xsd_type: Any) -> bool:
    if xsd_type.is_simple():
        return False
    has_children = not xsd_type.has_simple_content() and any(
        True for _ in xsd_type.content.iter_elements()
    )
    return has_children or bool(_attributes(xsd_type))


def _stand_ins(particle: Any) -> list[Any]:
    """The elements that may stand where this one is declared. For a wildcard none are known."""
    if particle.name is None:
        return []
    substitutes = sorted(particle.iter_substitutes(), key=lambda one: str(one.name))
    return [one for one in (particle, *substitutes) if not one.abstract]


def _children(group: Any) -> Iterator[Any]:
    for particle in group.iter_elements():
        yield from _stand_ins(particle)


def _count_occurrences(particle: Any) -> Counter[str]:
    """How often each name can occur. Any count above 1 only means that it repeats."""
    counts: Counter[str] = Counter()
    if not hasattr(particle, "model"):
        counts.update({one.local_name for one in _stand_ins(particle)})
    elif particle.model == "choice":
        for branch in particle:
            counts |= _count_occurrences(branch)
    else:
        for part in particle:
            counts += _count_occurrences(part)
    return counts if particle.max_occurs in (0, 1) else counts + counts


def _spell_type(xsd_type: Any) -> str:
    simple = xsd_type if xsd_type.is_simple() else xsd_type.content
    if not (xsd_type.is_simple() or xsd_type.has_simple_content()) or not simple.is_atomic():
        return "string"
    bases = [one if one.is_simple() else one.content for one in _ancestry(simple)]
    names = (one.local_name for one in bases if (one.name or "").startswith(_XSD))
    spelled = next((_TYPES[name] for name in names if name in _TYPES), "string")
    total, fraction = (_facet(bases, name) for name in ("totalDigits", "fractionDigits"))
    if spelled == "decimal" or (spelled == "int64" and (total or 0) > _INT64_DIGITS):
        return _spell_decimal(total, 0 if spelled == "int64" else fraction)
    return spelled


def _facet(bases: list[Any], name: str) -> int | None:
    facets = (getattr(one, "facets", {}).get(f"{_XSD}{name}") for one in bases)
    return next((int(facet.value) for facet in facets if facet is not None), None)


def _spell_decimal(total: int | None, fraction: int | None) -> str:
    """All of a value's digits may come before the point, so the fraction adds to the precision."""
    scale = fraction if fraction is not None else min(total or _DEFAULT_SCALE, _DEFAULT_SCALE)
    precision = min((total or _MAX_DECIMAL_DIGITS) + scale, _MAX_DECIMAL_DIGITS)
    return f"decimal({precision},{min(scale, precision)})"
