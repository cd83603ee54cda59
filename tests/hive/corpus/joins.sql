-- Both tables have NULL keys, repeated keys and keys that the other lacks.
SELECT * FROM staff s JOIN depts d ON s.dept = d.dept;

SELECT name, title FROM staff INNER JOIN depts ON depts.dept = staff.dept WHERE city = 'York';

SELECT s.id, d.title FROM staff s LEFT JOIN depts d ON s.dept = d.dept;

SELECT s.id, d.title FROM staff s RIGHT OUTER JOIN depts d ON s.dept = d.dept;

SELECT s.id, s.dept, d.* FROM staff s FULL OUTER JOIN depts d ON s.dept = d.dept;

SELECT * FROM staff s LEFT SEMI JOIN depts d ON s.dept = d.dept;

SELECT id FROM staff s LEFT SEMI JOIN depts d ON s.dept = d.dept AND d.title = 'Labs' AND s.age > 40;

SELECT s.id FROM staff s LEFT JOIN depts d ON s.dept = d.dept WHERE d.dept IS NULL;

SELECT s.id, title FROM staff s LEFT JOIN depts d ON s.dept = d.dept AND s.remote;

SELECT s.id, title FROM staff s LEFT JOIN depts d ON s.dept = d.dept AND d.city = 'York';

SELECT s.id, title FROM staff s LEFT JOIN depts d ON s.dept = d.dept WHERE s.remote AND d.city = 'York';

SELECT s.id, title FROM staff s RIGHT JOIN depts d ON s.dept = d.dept AND d.city = 'York' AND s.id > 3;

SELECT s.id, title FROM staff s FULL JOIN depts d ON s.dept = d.dept AND s.age > 30 AND d.title <> 'Labs';

SELECT s.id, title FROM staff s FULL JOIN depts d ON s.dept = d.dept WHERE s.id IS NULL OR s.id > 6;

SELECT s.id, title FROM staff s LEFT JOIN depts d ON s.dept = d.dept AND s.age > d.dept;

SELECT s.id, title FROM staff s JOIN depts d ON s.dept <=> d.dept;

SELECT s.id, d.dept FROM staff s JOIN depts d ON s.dept < d.dept AND s.id < 4;

SELECT a.id, b.id FROM staff a JOIN staff b ON a.dept = b.dept AND a.pay = b.pay WHERE a.id <= b.id;

SELECT s.id, n.s FROM staff s JOIN numbers n ON s.id = n.s;

SELECT s.id, d.title FROM staff s JOIN depts d ON s.id * 10 = d.dept;

SELECT s.id, m.d FROM staff s JOIN messy m ON s.id = m.d;

SELECT name, title FROM staff s, depts d WHERE s.dept = d.dept AND pay > 0;

SELECT count(*) FROM staff CROSS JOIN depts;

SELECT s.id, n.id FROM staff s JOIN nobody n ON s.id = n.id;

SELECT s.id, n.name FROM staff s LEFT JOIN nobody n ON s.id = n.id;

SELECT n.id, d.title FROM nobody n FULL JOIN depts d ON n.id = d.dept;

SELECT s.name, d.title, v.page FROM staff s JOIN depts d ON s.dept = d.dept LEFT JOIN visits v ON v.id = s.id AND v.day = 'mon';

SELECT city, count(*), avg(pay) FROM staff s JOIN depts d ON s.dept = d.dept GROUP BY city ORDER BY city;

SELECT s.name, s.pay FROM staff s JOIN (SELECT dept, max(pay) AS top FROM staff GROUP BY dept) t ON s.dept = t.dept AND s.pay = t.top;

SELECT name, colour FROM (SELECT id, colour FROM tags LATERAL VIEW explode(split(list, ',')) t AS colour) c JOIN staff s ON c.id = s.id;

SELECT /*+ MAPJOIN(d) */ s.id, d.title FROM staff s JOIN depts d ON s.dept = d.dept;

SELECT /*+ MAPJOIN(s) */ s.id, d.title FROM staff s JOIN depts d ON s.dept = d.dept WHERE s.id > 1;

SELECT /*+ MAPJOIN(d) */ s.id, d.title FROM staff s LEFT JOIN depts d ON s.dept = d.dept AND s.remote;

SELECT /*+ MAPJOIN(s) */ s.id, d.title FROM staff s RIGHT JOIN depts d ON s.dept = d.dept;

SELECT /*+ MAPJOIN(d) */ s.id FROM staff s LEFT SEMI JOIN depts d ON s.dept = d.dept;

SELECT /*+ MAPJOIN(d) */ city, sum(pay) FROM staff s JOIN depts d ON s.dept = d.dept GROUP BY city;

SELECT /*+ MAPJOIN(n) */ s.id, n.pay FROM staff s LEFT JOIN nobody n ON s.id = n.id;

SELECT /*+ MAPJOIN(t) */ s.id, t.c FROM staff s JOIN (SELECT dept, upper(city) AS c FROM depts WHERE dept > 10) t ON s.dept = t.dept;
