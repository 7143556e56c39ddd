-- Forms that RandomSchemasIT found to differ once.

-- case: floor-of-a-gathered-average-is-an-integer
WITH t AS (SELECT AVG(quantity) AS mean FROM order_items GROUP BY line UNION SELECT 1 FROM users) SELECT FLOOR(mean) FROM t;

-- case: distinct-expression-of-gathered-rows
-- ordered
WITH unused AS (SELECT user_id FROM users) SELECT DISTINCT ABS(o.merchant_id), o.user_id FROM orders o WHERE o.user_id < 4 ORDER BY 2, ABS(o.merchant_id);

-- case: two-windows-over-gathered-groups
SELECT LAG(n) OVER (ORDER BY t.merchant_id, t.n), COUNT(*) OVER (PARTITION BY n) FROM (SELECT merchant_id, COUNT(*) n FROM orders GROUP BY merchant_id) t;

-- case: bits-stay-bits-in-groups
SELECT DISTINCT flags FROM products;
SELECT flags, COUNT(*) + 1 FROM products GROUP BY flags;

-- case: row-number-is-no-stored-function
BEGIN;
UPDATE regions SET name = 'first' WHERE region_id IN (SELECT id FROM (SELECT merchant_id id, ROW_NUMBER() OVER (ORDER BY merchant_id) n FROM merchants) t WHERE n < 3);
SELECT region_id, name FROM regions;
ROLLBACK;
