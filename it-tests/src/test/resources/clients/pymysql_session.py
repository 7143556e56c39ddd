"""An application's session on the sample shop. Usage: pymysql_session.py PORT USER PASSWORD"""
import datetime
import decimal
import sys
import tempfile

import pymysql


def connect():
    return pymysql.connect(host="127.0.0.1", port=int(sys.argv[1]), user=sys.argv[2], password=sys.argv[3],
                           database="shop", charset="utf8mb4", read_timeout=60, local_infile=True)


def show(label, connection, sql, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        print(label, ascii(cursor.fetchall()))


INSERT = "INSERT INTO orders (user_id, merchant_id, amount, weight, coupon, created_at) VALUES (%s, %s, %s, %s, %s, %s)"
NEW = "SELECT COUNT(*), SUM(amount) FROM orders WHERE merchant_id = 99"
MOMENT = datetime.datetime(2026, 7, 1, 12, 0, 0, 123000)

with connect() as writer, connect() as reader:
    reader.autocommit(True)
    print("autocommit", writer.get_autocommit())
    cursor = writer.cursor()
    rows = [(user, 99, decimal.Decimal("1.25"), 1.5, "it's \\ \U0001f642", MOMENT) for user in range(1, 17)]

    print("inserted", cursor.executemany(INSERT, rows))
    show("own writes", writer, NEW)
    show("before commit", reader, NEW)
    writer.commit()
    show("after commit", reader, NEW)

    print("deleted", cursor.execute("DELETE FROM orders WHERE merchant_id = %s", 99))
    writer.rollback()
    show("after rollback", reader, NEW)

    cursor.execute(INSERT, rows[6])
    show("by generated id", writer, "SELECT user_id, amount, weight, coupon, created_at FROM orders WHERE order_id = %s",
         cursor.lastrowid)
    try:
        cursor.execute("INSERT INTO merchants (merchant_id, name) VALUES (%s, %s)", (1, "again"))
    except pymysql.IntegrityError as error:
        print("duplicate", error.args[0])
    writer.rollback()

    cursor.execute("SELECT order_id FROM orders JOIN merchants USING (merchant_id) WHERE order_id <= %s ORDER BY 1", 3)
    print("across layouts", cursor.fetchall())

    with tempfile.NamedTemporaryFile("w") as file:
        print("901,a\n902,b\n1,again", file=file, flush=True)
        loaded = cursor.execute("LOAD DATA LOCAL INFILE %s INTO TABLE merchants FIELDS TERMINATED BY ',' (merchant_id, name)",
                                file.name)
    print("loaded", loaded, writer.show_warnings()[0][:2])
    writer.rollback()

    reader.ping(reconnect=False)
    reader.select_db("shop")
    with reader.cursor(pymysql.cursors.SSCursor) as streamed:
        streamed.execute("SELECT order_id FROM orders WHERE merchant_id <> 99 ORDER BY order_id")
        print("streamed in order", [row[0] for row in streamed] == list(range(1, 2001)))
