# shellcheck shell=bash
# Creates the proxies' account. The image's entry point reads this on a server's first start, and defines the functions.
docker_process_sql <<SQL
SET sql_log_bin = 0;
CREATE USER shardline IDENTIFIED BY '$(docker_sql_escape_string_literal "$DB_PASSWORD")';
SQL
docker_process_sql <<'SQL'
SET sql_log_bin = 0;
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX, REFERENCES, CREATE TEMPORARY TABLES, LOCK TABLES,
      EXECUTE, CREATE VIEW, SHOW VIEW, TRIGGER, CREATE ROUTINE, ALTER ROUTINE ON `shop\_%`.* TO shardline;
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, CREATE TEMPORARY TABLES ON `\_shardline`.* TO shardline;
GRANT PROCESS, BINLOG MONITOR, SLAVE MONITOR, REPLICATION SLAVE ON *.* TO shardline;
SQL
