// An application's session on the sample shop. Usage: node session.js PORT USER PASSWORD query|execute
const { Readable } = require('node:stream');
const mysql = require('mysql2/promise');

const [port, user, password, method] = process.argv.slice(2);
const options = { host: '127.0.0.1', port, user, password, database: 'shop', timezone: 'Z', supportBigNumbers: true };
const show = (label, value) => console.log(label, JSON.stringify(value));
// From a server without session tracking, mysql2 takes the text's length for its first character.
const info = result => result.info.replace(/^.R/, 'R');

async function main() {
  const pool = mysql.createPool({ ...options, connectionLimit: 4 });
  const run = async (client, sql, ...values) => (await client[method](sql, values))[0];

  show('users', await Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map(id => run(pool, 'SELECT * FROM users WHERE user_id = ?', id))));
  show('types', await run(pool, 'SELECT sku, thumb, views, lead_time, flags FROM products ORDER BY sku LIMIT ? OFFSET ?', 5, 10));
  show('join', await run(pool, `SELECT m.name, COUNT(*) AS orders, SUM(o.amount) AS total FROM orders o
    JOIN merchants m USING (merchant_id) WHERE o.created_at < ? GROUP BY m.merchant_id, m.name ORDER BY total DESC, m.name LIMIT 3`,
    new Date('2030-01-01T00:00:00Z')));
  show('nested', (await pool[method]({ nestTables: true, sql: `SELECT o.order_id, m.name, u.name FROM orders o
    JOIN merchants m USING (merchant_id) JOIN users u USING (user_id) WHERE user_id = ? ORDER BY 1 LIMIT 2` }, [42]))[0]);

  const connection = await pool.getConnection();
  await connection.beginTransaction();
  const { insertId } = await run(connection, 'INSERT INTO orders (user_id, merchant_id, amount, coupon, created_at) VALUES (?, ?, ?, ?, ?)',
    7, 98, 1.25, "it's \\ 🙂", new Date('2026-07-01T12:00:00.123Z'));
  show('by generated id', await run(connection, 'SELECT user_id, amount, coupon, created_at FROM orders WHERE order_id = ?', insertId));
  const updated = await run(connection, 'UPDATE users SET level = ? WHERE user_id BETWEEN ? AND ?', 'gold', 1, 20);
  show('updated', [updated.affectedRows, updated.changedRows, info(updated)]);
  await connection.query('INSERT INTO merchants SET ?', { merchant_id: 900, name: 'object' });
  const [bulk] = await connection.query('INSERT INTO merchants (merchant_id, name) VALUES ?', [[[901, 'a'], [902, 'b'], [903, 'c']]]);
  show('bulk', info(bulk));
  const [loaded] = await connection.query({
    sql: "LOAD DATA LOCAL INFILE 'merchants.csv' INTO TABLE merchants FIELDS TERMINATED BY ',' (merchant_id, name)",
    infileStreamFactory: () => Readable.from([Buffer.from('904,d\n905,'), Buffer.from('e\n901,again\n')]),
  });
  show('loaded', info(loaded));
  show('duplicate', await run(connection, 'INSERT INTO merchants (merchant_id, name) VALUES (?, ?)', 1, 'again').catch(error => error.code));
  await connection.rollback();
  show('after rollback', await run(pool, 'SELECT COUNT(*) AS n FROM merchants WHERE merchant_id >= ?', 900));

  await connection.query('SET @left = 1');
  await connection.changeUser({ user, password, database: 'shop' });
  show('after change of user', (await connection.query('SELECT @left IS NULL AS forgotten'))[0]);
  let streamed = 0;
  for await (const row of connection.connection.query('SELECT order_id FROM orders WHERE order_id <= 2000 ORDER BY order_id').stream()) {
    streamed += row.order_id === streamed + 1 ? 1 : 0;
  }
  show('streamed in order', streamed);
  connection.release();
  await pool.end();
}

main().catch(error => {
  console.error(error);
  process.exit(1);
});
