"""What one run of the engine has revealed so far.

A dynamic provider is never told a resource's URN, nor that a check or a create is part of a replacement. The order of
the engine's calls does tell: check (old inputs), diff, check (no old inputs), delete, create. This remembers it.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pulumi_takoform.resources.models import State

Address = tuple[str, str]
"""A space and a name."""


@dataclass
class Declaration:
    """One resource in the program."""

    retained: bool = False
    """Whether it has the option `retain_on_delete`."""
    outputs: dict[str, Any] | None = None
    """Its old state, from when it was diffed until that resource is deleted."""


class Ledger:
    def __init__(self) -> None:
        self._declarations: dict[str, Declaration] = {}
        self._by_address: dict[Address, Declaration] = {}
        self._vacated: set[Address] = set()
        self._claims: defaultdict[str, set[str]] = defaultdict(set)
        self._deleted: set[str] = set()

    def declare(self, key: str, address: Address | None, *, retained: bool) -> Declaration | None:
        """None if another resource in the program has the same address."""
        declaration = self._declarations.setdefault(key, Declaration(retained))
        if address and self._by_address.setdefault(address, declaration) is not declaration:
            return None
        return declaration

    def at(self, address: Address) -> Declaration | None:
        """None if the program has not declared it, as on a refresh."""
        return self._by_address.get(address)

    def vacate(self, address: Address) -> None:
        self._vacated.add(address)

    def will_be_free(self, address: Address, declaration: Declaration) -> bool:
        """Whether the resource at `address` is an old one of ours, which goes before this one is made."""
        old = declaration.outputs
        ours = address in self._vacated or (old is not None and (old["space"], old["name"]) == address)
        return ours and not declaration.retained

    def hold(self, uid: str, claim: str) -> None:
        self._claims[uid].add(claim)

    def held_by_another(self, state: State) -> bool:
        """Whether a resource that is still in the program has adopted this uid, as happens on a rename."""
        return bool(self._claims[state.uid] - {state.claim})

    def note_deleted(self, uid: str) -> None:
        self._deleted.add(uid)

    def left_over(self, address: Address) -> dict[str, Any] | None:
        """The old state of a resource that is being created anew, if the engine has not had it deleted.

        After the delete of a replacement fails, Pulumi 3.125 goes on as if it had succeeded.
        """
        declaration = self.at(address)
        if declaration is None or declaration.retained or declaration.outputs is None:
            return None
        return None if declaration.outputs["uid"] in self._deleted else declaration.outputs
