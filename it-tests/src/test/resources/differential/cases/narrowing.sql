-- case: narrowing-exists-beside-the-grouped-table
SELECT m.name, COUNT(*), SUM(o.amount) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id AND i.quantity > 2) GROUP BY m.merchant_id, m.name;

-- case: narrowing-not-exists-on-the-same-table
SELECT m.region_id, COUNT(*) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE NOT EXISTS (SELECT 1 FROM orders p WHERE p.user_id = o.user_id AND p.amount > o.amount) GROUP BY m.region_id;

-- case: narrowing-subquery-names-the-other-table
SELECT m.region_id, COUNT(*) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id AND i.quantity > m.region_id) GROUP BY m.region_id;

-- case: narrowing-subquery-names-the-other-table-unqualified
SELECT m.region_id, COUNT(*) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id AND quantity > rating) GROUP BY m.region_id;

-- case: narrowing-scalar-subquery-under-or
SELECT m.region_id, AVG(o.amount) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE o.amount IS NULL OR o.amount > (SELECT SUM(price) FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id) GROUP BY m.region_id;

-- case: narrowing-subquery-in-an-outer-on
SELECT m.merchant_id, COUNT(o.order_id), MAX(o.amount) FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id AND i.price > 150) GROUP BY m.merchant_id;

-- case: narrowing-subquery-sees-nulls-of-an-outer-join
SELECT m.merchant_id, COUNT(*), COUNT(o.order_id) FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount > 890 WHERE NOT EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id) GROUP BY m.merchant_id;

-- case: narrowing-subquery-on-the-preserved-side
SELECT m.region_id, COUNT(*) FROM orders o LEFT JOIN merchants m ON o.merchant_id = m.merchant_id AND EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id AND i.price > 150) GROUP BY m.region_id;

-- case: narrowing-two-grouped-tables-and-a-subquery
SELECT m.region_id, u.level, COUNT(*) FROM users u, orders o, merchants m WHERE o.user_id = u.user_id AND m.merchant_id = o.merchant_id AND EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id AND i.order_id = o.order_id AND i.quantity > u.region_id) GROUP BY m.region_id, u.level;

-- case: narrowing-broadcast-subquery
SELECT m.region_id, COUNT(*), SUM(o.amount) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM regions r WHERE r.region_id = m.region_id AND r.parent_id IS NOT NULL) GROUP BY m.region_id;

-- case: narrowing-subquery-of-another-layout
SELECT m.region_id, COUNT(*) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM page_views v WHERE v.user_id = o.user_id) GROUP BY m.region_id;

-- case: narrowing-subquery-reads-a-common-table
WITH c AS (SELECT user_id FROM users WHERE level = 'gold') SELECT m.region_id, COUNT(*) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM c WHERE c.user_id = o.user_id) GROUP BY m.region_id;

-- case: narrowing-subquery-has-a-derived-table
SELECT m.region_id, COUNT(*) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE EXISTS (SELECT 1 FROM (SELECT user_id FROM users WHERE level = 'gold') d WHERE d.user_id = o.user_id) GROUP BY m.region_id;

-- case: narrowing-distinct-with-a-subquery
SELECT DISTINCT m.region_id, o.user_id % 7 FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE o.order_id IN (SELECT i.order_id FROM order_items i WHERE i.user_id = o.user_id AND i.quantity > 3);

-- case: narrowing-constant-true
SELECT o.order_id, m.name FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE 1 = 1 AND m.region_id = 2;

-- case: narrowing-constant-false
SELECT o.order_id, m.name FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE 1 = 0;

-- case: narrowing-pinned-query-with-an-odd-key
SELECT order_id FROM orders WHERE user_id = '3' AND merchant_id IN (1) ORDER BY amount, order_id LIMIT 3;
SELECT order_id FROM orders WHERE user_id = '3 apples' AND merchant_id IN (1, 3, 4, 10, 11) ORDER BY amount, order_id LIMIT 4;
