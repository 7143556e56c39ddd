CREATE OR REPLACE VIEW store_totals AS
SELECT s.name, SUM(p.amount) AS total FROM stores s JOIN purchases p ON p.store_id = s.id GROUP BY s.id, s.name;
