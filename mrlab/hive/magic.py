"""The `%%hive` cell magic."""

from typing import Any

from mrlab.hive.result import Result
from mrlab.hive.syntax import HiveError
from mrlab.hive.warehouse import Warehouse


def load_ipython_extension(shell: Any) -> None:
    """Add `%%hive` to a notebook. `%load_ext mrlab.hive` calls this, and so does importing it."""

    def hive(line: str, cell: str) -> Result:
        """Run the cell as HiveQL. With several warehouses, name one: `%%hive sales`."""
        return _choose(shell.user_ns, line.strip()).sql(cell)

    shell.register_magic_function(hive, "cell")


def _choose(variables: dict[str, Any], name: str) -> Warehouse:
    """Return the warehouse that is named, or the notebook's only one, or a new temporary one."""
    found = {n: v for n, v in variables.items() if isinstance(v, Warehouse) and n[0] != "_"}
    if name in found:
        return found[name]
    if name or len(set(found.values())) > 1:
        raise HiveError(
            "After %%hive, write only the name of a variable that holds a Warehouse, and start "
            f"the query on the next line. The warehouses here are: {', '.join(found) or 'none'}."
        )
    if not found and "_hive_warehouse" not in variables:
        variables["_hive_warehouse"] = Warehouse()
    chosen: Warehouse = next(iter(found.values())) if found else variables["_hive_warehouse"]
    return chosen
