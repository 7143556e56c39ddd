-- Order 5 belongs to user 42. User 43 shares that shard, so cases that pair those two meet the shard's own index.

-- case: unique-explicit-id-held-on-another-shard
BEGIN;
-- error
INSERT INTO orders (order_id, user_id, merchant_id, created_at) VALUES (5, 1, 1, '2026-07-01');
-- error
INSERT INTO orders (order_id, user_id, merchant_id, created_at) VALUES (5, 2, 1, '2026-07-01');
-- error
INSERT INTO orders (order_id, user_id, merchant_id, created_at) VALUES (5, 3, 1, '2026-07-01');
-- error
INSERT INTO orders (order_id, user_id, merchant_id, created_at) VALUES (5, 4, 1, '2026-07-01');
SELECT user_id FROM orders WHERE order_id = 5;
ROLLBACK;
