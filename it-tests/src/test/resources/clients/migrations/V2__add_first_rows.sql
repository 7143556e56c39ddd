INSERT INTO countries VALUES ('PT', 'Portugal'), ('CN', 'China');
INSERT INTO store_ids VALUES ('stores', 1);
