"""HiveQL, compiled into ordinary mrlab jobs.

Statements  CREATE [EXTERNAL] TABLE, CREATE TABLE AS SELECT, LOAD DATA, INSERT INTO and OVERWRITE,
            multi-table insert, DROP TABLE, MSCK REPAIR TABLE, SHOW, DESCRIBE, EXPLAIN, SET
Queries     WHERE, GROUP BY, HAVING, DISTINCT, inner, outer and semi joins, MAPJOIN, subqueries in
            FROM, UNION ALL, ORDER, SORT, DISTRIBUTE and CLUSTER BY, LIMIT, LATERAL VIEW explode
Values      arithmetic, comparisons, CASE, CAST, LIKE, RLIKE, IN, BETWEEN, IS NULL, count, sum,
            avg, min, max, and the common string and number functions
Types       TINYINT, SMALLINT, INT, BIGINT, BOOLEAN, FLOAT, DOUBLE, STRING

To read the compiler, start at `warehouse`, and follow a query through `syntax`, `analyser`,
`optimiser`, `stages` and `jobs`.
"""

import sys

from mrlab.hive.magic import load_ipython_extension
from mrlab.hive.result import Result
from mrlab.hive.syntax import HiveError
from mrlab.hive.warehouse import Warehouse

__all__ = ["HiveError", "Result", "Warehouse", "load_ipython_extension"]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
