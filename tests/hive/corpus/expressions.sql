-- Literals, arithmetic, casts and NULL logic.
SELECT 1, 2147483648, -2147483648, 1Y, 1S, 1L, 1.5D, 1e2, 'a', "b", true, NULL;

SELECT 1.5, 0.1 + 0.2, 1.50, 100.0, 0.05, 7 / 2, 7 / 2.0, 1 / 3.0, 1.5 * 1.5, 7.5 % 2, 1.5 / 0;

SELECT 1 + 5 % 2, 2 * 7 % 4, 7 - 2 - 1, 12 / 2 / 3, 1 + 7 DIV 2, - 1 % 2, 1 + 2 || 3, NULL + 1;

SELECT 'it''s', 'a' 'b', 'a\'b', 'a\\b', 'a\qb', 'a\u0041', 'a\101', length('a\001b'), 'semi;colon', '{0}';

SELECT t + t, t + 1, t * m, m * m, i + 1, i * i, b + 1, b * b, i + b, -t, -i, -b FROM numbers;

SELECT b + f, f + f, f * f, f / f, f * d, d - i, -f, -d FROM numbers;

SELECT t / t, i / 2, b / 3, i / 0, i DIV 2, t DIV -2, b DIV i FROM numbers WHERE i <> 0;

SELECT i % 2, i % -3, t % t, f % 2, d % 0, d % 2, i % 0, pmod(i, 3), pmod(i, -3), pmod(d, 2) FROM numbers;

SELECT s + 1, s * s, -s, s % 2, s / 2, '3' + '4' FROM numbers;

SELECT i * 1.1, t + 0.5, f * 1.1, d * 1.1, s * 1.1, i / 2.0, 100.0 * t / m, round(i / 3.0, 2) FROM numbers;

SELECT concat(i * 1.0, ''), cast(i / 2.0 AS STRING), cast(i * 1.5 AS INT), t * 0.1 = 0.1 FROM numbers;

SELECT cast(s AS INT), cast(s AS TINYINT), cast(s AS DOUBLE), cast(s AS FLOAT), cast(s AS BOOLEAN) FROM numbers;

SELECT cast(d AS INT), cast(d AS TINYINT), cast(d AS BIGINT), cast(d AS FLOAT), cast(d AS BOOLEAN), cast(d AS STRING) FROM numbers;

SELECT cast(b AS INT), cast(b AS SMALLINT), cast(b AS FLOAT), cast(b AS DOUBLE), cast(b AS BOOLEAN), cast(b AS STRING) FROM numbers;

SELECT cast(f AS STRING), cast(f AS DOUBLE), cast(y AS INT), cast(y AS STRING), cast(y AS DOUBLE), cast(NULL AS INT) FROM numbers;

SELECT cast(' 1' AS INT), cast('1 ' AS DOUBLE), cast('300' AS TINYINT), cast('false' AS BOOLEAN), cast('1.9' AS BIGINT),
  cast('1.5f' AS DOUBLE), cast('0x10' AS DOUBLE), cast(1e30 AS BIGINT), cast(1e30 AS SMALLINT), cast(300.5 AS TINYINT),
  cast('.' AS INT), cast('-' AS INT), cast('.5' AS INT), cast('007' AS INT), cast('9223372036854775808' AS BIGINT);

SELECT * FROM messy;

SELECT * FROM numbers;

SELECT d, d = d, d > 1, d = 0, d BETWEEN 0 AND 1e300, round(d), floor(d), cast(d AS INT), sign(d), sqrt(d), d % 2 FROM messy;

SELECT y = 1, y = 'true', s = 1, s < '2', b = 9223372036854775806, b = '9223372036854775806', b = f FROM numbers;

SELECT f = 0.1, d = 0.1, f > 0.1, f = d, i <> t, i != 1, i == 1, y < true, i <= '1.5' FROM numbers;

SELECT i <=> NULL, i <=> i, NULL <=> NULL, i = NULL, i IS NULL, s IS NOT NULL, NOT i <=> 1 FROM numbers;

SELECT s IN (1, 2.5), i IN ('1', NULL), i NOT IN (1, NULL), i NOT IN (1, 2), s IN ('abc', ''), i IN (t, m), d IN (0, 1.5), d IN ('0', '1.5') FROM numbers;

SELECT i BETWEEN '0' AND 5, i NOT BETWEEN 0 AND 5, s BETWEEN '1' AND '2', d BETWEEN t AND m FROM numbers;

SELECT i BETWEEN s AND -3, i NOT BETWEEN NULL AND 0, '2' BETWEEN 1 AND s, i BETWEEN '0' AND '5' FROM numbers;

SELECT y AND i > 0, y OR i > 0, NOT y, y AND d % 0 > 1, y OR d % 0 > 1, NOT y AND y OR y FROM numbers;

SELECT CASE WHEN i > 1 THEN 'big' WHEN i < 0 THEN 'negative' END, CASE t WHEN 1 THEN 'one' WHEN 0 THEN 'none' ELSE s END FROM numbers;

SELECT CASE WHEN y THEN i ELSE d END, CASE WHEN y THEN i ELSE s END, CASE WHEN y THEN NULL ELSE b END, if(y, t, 1.5), if(y, i, b) FROM numbers;

SELECT coalesce(i, s), coalesce(i, d), coalesce(NULL, i, f), nvl(s, 0), nvl(i, -1) FROM numbers;

SELECT greatest(i, d), least(i, s), greatest(t, m, 5), least(s, 'b') FROM numbers;

SELECT round(t), round(i, -1), round(f), round(f, 1), round(d), round(d, 2), round(s) FROM numbers;

SELECT round(2.5), round(-2.5), round(2.567, 2), round(0.285D, 2), round(1.005D, 2), round(127Y, -1), round(1234.5D, -2), round(-0.4D);

SELECT floor(i), floor(d), ceil(d), ceiling(s), floor(2.5), ceil(-2.5), floor(1e30) FROM numbers;

SELECT abs(t), abs(i), abs(b), abs(f), abs(s), abs(-2.5), sign(i), sign(d) FROM numbers;

SELECT sqrt(i), ln(d), pow(i, 0.5), power(t, 2), exp(t), exp(i), log10(m), log2(m) FROM numbers;

SELECT log(2, 8), log(10), log(0), log(1, 8), pow(0, -1), pow(-8, 0.5D), pow(-10, 401), 1e308 * 10;

SELECT upper(name), lower(name), length(name), reverse(name), initcap(name), ascii(name) FROM staff;

SELECT substr(name, 2), substr(name, 0, 2), substring(name, -2), substr(name, -4, 2), substr(name, 3, -1), substr(id, 1, 1) FROM staff;

SELECT concat(name, '-', id, remote), concat(pay), name || '!', concat_ws('-', name, NULL, 'x'), concat_ws('+', split(name, ' '), 'x') FROM staff;

SELECT instr(name, 'n'), instr(name, ''), locate('n', name, 3), locate('n', name, 0), replace(name, 'n', 'NN') FROM staff;

SELECT lpad(name, 5, 'ab'), rpad(name, 2, 'x'), rpad(name, 4, '.'), repeat(name, 2), repeat(name, -1), space(2) FROM staff;

SELECT lpad('a', 3, ''), concat_ws(NULL, 'a'), locate('', 'abc', 9), locate(NULL, 'a'), regexp_extract('abc', '(x)?b', 1), split('abc', 'b*');

SELECT trim(s), ltrim(s), rtrim(s), ucase(s), lcase(s) FROM messy;

SELECT name LIKE 'A%', name LIKE '_o%', name NOT LIKE '%i%', name LIKE '', name LIKE '%', name LIKE name, id LIKE '1%' FROM staff;

SELECT 'a%' LIKE 'a\%', 'ab' LIKE 'a\%', 'a_' LIKE 'a\_', 'a.c' LIKE 'a.c', 'abc' LIKE 'a.c', 'a[b]' LIKE 'a[b]', 'a*' LIKE '_*', 'ab' LIKE 'a?', 'a\\b' LIKE 'a\\b';

SELECT name RLIKE '^[A-C]', name REGEXP 'n$', name NOT RLIKE '\\w{4}', regexp_replace(name, '([aeiou])', '[$1]'), regexp_extract(name, '(.)o(.)', 2) FROM staff;

SELECT regexp_extract('abc', 'a(b)'), regexp_extract('abc', 'b', 0), regexp_replace('a.b', '\\.', '\\$'), regexp_replace('abc', '', '-');

SELECT split('a,b,,', ','), split('abc', ''), split('a1b', '(\\d)'), split('', ','), split(' a', ' '), split('a  b', '\\s+');

SELECT id, split(list, ','), split(list, ',')[1], size(split(list, ',')), array(id, 7)[1], array('a', NULL) FROM tags;

SELECT length('😀'), upper('ß'), 'é' > 'z', 'B' < 'a', substr('née', 2, 2), initcap('hello wORLD-x  y');
