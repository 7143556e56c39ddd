ALTER TABLE purchases ADD COLUMN version INT;
UPDATE purchases SET version = 0;
ALTER TABLE purchases MODIFY version INT NOT NULL DEFAULT 0;
CREATE INDEX purchases_by_store ON purchases (store_id);
