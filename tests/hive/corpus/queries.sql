-- Filters, groups, subqueries, unions, sorts and lateral views.
SELECT * FROM staff;

SELECT * FROM nobody;

SELECT ID, Staff.Name AS `Who`, id + 1 FROM STAFF WHERE pay > 1000;

SELECT s.* FROM staff s WHERE NOT remote;

SELECT id FROM staff WHERE dept <> 10 OR age < 0;

SELECT id FROM staff WHERE dept NOT IN (10, NULL);

SELECT id FROM staff WHERE name = '' OR name IS NULL;

SELECT id FROM staff WHERE 1 = 0;

FROM staff SELECT name WHERE id = '7';

SELECT * FROM visits;

SELECT page, shard FROM visits WHERE day = 'tue' AND age > 20;

SELECT page, day FROM visits WHERE shard > 2 OR page = 'help';

SELECT page FROM visits WHERE upper(day) LIKE 'M%' AND shard IN (1, 2);

SELECT count(*), max(age) FROM visits WHERE day = 'sun';

SELECT DISTINCT day, shard FROM visits;

SELECT count(*), count(1), count(name), count(pay), count(NULL) FROM staff;

SELECT count(*), count(id), sum(id), avg(pay), min(name), max(pay), count(DISTINCT id), sum(DISTINCT id) FROM nobody;

SELECT name, count(*) FROM nobody GROUP BY name;

SELECT count(*) FROM nobody;

SELECT sum(t), sum(m), sum(i), sum(b), sum(f), sum(d), sum(s), sum(i * 1.5) FROM numbers;

SELECT avg(t), avg(i), avg(b), avg(f), avg(s), avg(t * 1.5) FROM numbers;

SELECT min(t), max(b), min(f), max(d), min(s), max(s), min(y), max(y) FROM numbers;

SELECT sum(s), avg(s) FROM numbers WHERE s = 'abc';

SELECT sum(b) FROM numbers WHERE b > 0;

SELECT min(d), max(d), count(DISTINCT d) FROM messy;

SELECT dept, count(*), sum(pay), avg(age), min(name), max(name) FROM staff GROUP BY dept;

SELECT page, age, count(*) FROM visits GROUP BY page, age;

SELECT remote, dept, sum(age) FROM staff GROUP BY dept, remote;

SELECT pay, count(*) FROM staff GROUP BY pay;

SELECT d, count(*) FROM messy GROUP BY d;

SELECT id % 3, id % 3 + 1, max(pay) - min(pay) FROM staff GROUP BY id % 3;

SELECT CASE WHEN age < 20 THEN 'young' ELSE 'old' END AS band, count(*) FROM staff
GROUP BY CASE WHEN age < 20 THEN 'young' ELSE 'old' END;

SELECT s.dept, upper(name) FROM staff s GROUP BY dept, s.name;

SELECT count(*) FROM staff GROUP BY dept;

SELECT dept, count(DISTINCT name), count(DISTINCT pay), sum(DISTINCT pay), avg(DISTINCT age), count(*) FROM staff GROUP BY dept;

SELECT count(DISTINCT dept, remote), count(DISTINCT upper(name)), max(DISTINCT id) FROM staff;

SELECT dept, sum(CASE WHEN remote THEN 1 ELSE 0 END), round(100.0 * sum(if(remote, 1, 0)) / count(*), 1) FROM staff GROUP BY dept;

SELECT dept, count(*) AS n FROM staff GROUP BY dept HAVING n > 1;

SELECT dept FROM staff GROUP BY dept HAVING avg(pay) > 500 AND dept IS NOT NULL;

SELECT name, sum(pay) AS pay FROM staff WHERE id < 8 GROUP BY name HAVING sum(pay) > 4000 OR min(age) = 0;

SELECT dept, max(id) AS id FROM staff GROUP BY dept HAVING id > 6;

SELECT id, -age AS age FROM staff GROUP BY id, age HAVING age > 30;

SELECT DISTINCT * FROM staff;

SELECT DISTINCT dept, id > 4 FROM staff;

SELECT DISTINCT dept FROM staff ORDER BY dept DESC;

SELECT n, count(*) FROM (SELECT dept, count(*) AS n FROM staff GROUP BY dept) t GROUP BY n;

SELECT t.x FROM (SELECT id * 2 AS x, name FROM (SELECT * FROM staff WHERE id > 2) a) t WHERE x < 12;

SELECT count(*) FROM (SELECT max(id) AS m FROM nobody) t WHERE m IS NULL;

SELECT * FROM (SELECT count(*) AS n FROM staff) t WHERE n = 0;

SELECT * FROM (SELECT day, count(*) AS n FROM visits GROUP BY day) t WHERE day = 'tue' AND n > 1;

SELECT id FROM (SELECT id, remote FROM staff ORDER BY id DESC LIMIT 4) t WHERE remote;

SELECT count(*) FROM (SELECT id FROM staff LIMIT 3) t;

SELECT id FROM staff UNION ALL SELECT dept FROM depts;

SELECT i, 'int' AS kind FROM numbers UNION ALL SELECT d, 'double' FROM numbers UNION ALL SELECT NULL, name FROM nobody;

SELECT k, count(*) FROM (SELECT dept AS k, name AS v FROM staff UNION ALL SELECT dept AS k, city AS v FROM depts) u WHERE k < 45 GROUP BY k;

SELECT dept, count(*) AS n FROM staff GROUP BY dept UNION ALL SELECT dept, 0 AS n FROM depts;

SELECT id FROM staff UNION ALL SELECT dept FROM depts ORDER BY id LIMIT 3;

SELECT name, id FROM staff ORDER BY name, id;

SELECT dept, pay, id FROM staff ORDER BY dept DESC, pay, id DESC;

SELECT age FROM staff ORDER BY age ASC NULLS LAST;

SELECT name FROM staff ORDER BY name DESC NULLS FIRST;

SELECT d FROM messy ORDER BY d DESC;

SELECT id, -pay AS pay FROM staff ORDER BY pay, id LIMIT 5;

SELECT id, name FROM staff ORDER BY 2 DESC, 1 LIMIT 3;

SELECT dept, sum(pay) AS total FROM staff GROUP BY dept ORDER BY total DESC LIMIT 2;

SELECT id FROM nobody ORDER BY id;

SELECT id FROM staff LIMIT 3;

SELECT id FROM staff ORDER BY id LIMIT 0;

SELECT id FROM staff SORT BY id DESC;

SET mapreduce.job.reduces = 3;
SELECT name, id FROM staff DISTRIBUTE BY name SORT BY id;
SELECT pay, id FROM staff DISTRIBUTE BY pay SORT BY id DESC;
SELECT dept, id FROM staff CLUSTER BY dept, id;
SELECT b, f, y FROM numbers CLUSTER BY b, f, y;
SELECT dept, name FROM staff DISTRIBUTE BY dept;
SELECT id FROM staff SORT BY id DESC LIMIT 3;
SELECT id FROM staff ORDER BY id DESC;
SELECT dept, count(DISTINCT name), avg(pay) FROM staff GROUP BY dept;
SELECT count(*) FROM staff;
SET mapreduce.job.reduces = -1;

SET hive.map.aggr = false;
SELECT dept, count(*), count(DISTINCT name), avg(pay), min(age) FROM staff GROUP BY dept;
SET hive.map.aggr = true;

SELECT id, colour FROM tags LATERAL VIEW explode(split(list, ',')) t AS colour;

SELECT * FROM tags LATERAL VIEW OUTER explode(split(list, ',')) t AS colour;

SELECT t.colour, count(*) FROM tags LATERAL VIEW explode(split(list, ',')) t AS colour WHERE colour <> '' AND id < 9 GROUP BY t.colour;

SELECT id, colour, n FROM tags LATERAL VIEW explode(split(list, ',')) a AS colour LATERAL VIEW explode(array(id, 0)) b AS n;

SELECT explode(split(list, ',')) FROM tags;

SELECT word, count(1) AS n FROM (SELECT explode(split(lower(name), ' ')) AS word FROM staff) w GROUP BY word ORDER BY word;
