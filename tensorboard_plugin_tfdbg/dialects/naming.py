"""How a framework names its ops, variables and inputs. By default a name means just what it says."""

from __future__ import annotations


class Naming:
    def is_fused(self, op_type: str) -> bool:
        """Whether it stands for several of the program's ops."""
        return False

    def parts_of(self, op_type: str) -> list[str]:
        """The types of those ops in their order, as far as they are known."""
        return [op_type]

    def unnumbered(self, op_name: str) -> str:
        """Without what tells apart an op's repeats in replicas, retraces and unrolled loops."""
        return op_name

    def module_in(self, function: str) -> str | None:
        """If a frame stands for the call of a module, its path. An eager op is named after the innermost."""
        return None

    def variable_of(self, handle_name: str) -> str:
        """A variable's name, from that of the op that stands for it in a graph."""
        return handle_name

    def layer_of(self, handle_name: str) -> list[str]:
        """Likewise the scopes of its layer."""
        return []

    def variable_created_by(self, code: str) -> str | None:
        """If a line of source creates a variable, the name that it assigns it to."""
        return None

    def defines_metrics(self, path: str) -> bool:
        return False

    def input_name(self, op_name: str, code: str) -> str | None:
        """What the user calls a placeholder, which that line of source made."""
        return op_name
