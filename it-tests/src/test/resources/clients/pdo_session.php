<?php
// An application's session on the sample shop. Usage: php pdo_session.php PORT USER PASSWORD emulated|native

[, $port, $user, $password, $prepares] = $argv;
$db = new PDO("mysql:host=127.0.0.1;port=$port;dbname=shop;charset=utf8mb4", $user, $password, [
    PDO::ATTR_ERRMODE => PDO::ERRMODE_EXCEPTION,
    PDO::ATTR_DEFAULT_FETCH_MODE => PDO::FETCH_ASSOC,
    PDO::ATTR_EMULATE_PREPARES => $prepares === 'emulated',
    PDO::MYSQL_ATTR_LOCAL_INFILE => true,
]);

function run(string $sql, array $values = []): PDOStatement
{
    global $db;
    $statement = $db->prepare($sql);
    $statement->execute($values);
    return $statement;
}

function show(string $label, $value): void
{
    echo $label, ' ', json_encode($value, JSON_THROW_ON_ERROR | JSON_PRESERVE_ZERO_FRACTION), "\n";
}

// PDO sends these values as strings.
show('user', run('SELECT * FROM users WHERE user_id = :id', ['id' => 42])->fetch());
show('merchants', run('SELECT * FROM merchants WHERE merchant_id IN (?, ?, ?) ORDER BY 1', [1, 2, 11])->fetchAll());

$page = $db->prepare('SELECT o.order_id, o.amount, o.weight, m.name FROM orders o JOIN merchants m USING (merchant_id)
    WHERE o.status <> :status ORDER BY o.created_at DESC, o.order_id LIMIT :size OFFSET :skipped');
foreach ([0, 3] as $skipped) {
    $page->bindValue('status', 'new');
    $page->bindValue('size', 3, PDO::PARAM_INT);
    $page->bindValue('skipped', $skipped, PDO::PARAM_INT);
    $page->execute();
    show('page', $page->fetchAll());
}
show('column', array_intersect_key($page->getColumnMeta(3), array_flip(['table', 'name', 'native_type', 'len'])));

$db->beginTransaction();
run('INSERT INTO orders (user_id, merchant_id, amount, coupon, created_at) VALUES (?, ?, ?, ?, ?)',
    [7, 98, 1.25, "it's \\ 🙂", '2026-07-01 12:00:00.123']);
show('by generated id', run('SELECT user_id, amount, coupon, created_at FROM orders WHERE order_id = ?', [$db->lastInsertId()])->fetch());
show('updated', run('UPDATE users SET level = ? WHERE user_id BETWEEN ? AND ?', ['gold', 1, 20])->rowCount());
$thumb = $db->prepare('UPDATE products SET thumb = ? WHERE sku = ?');
$sku = run('SELECT MIN(sku) FROM products')->fetchColumn();
$thumb->bindValue(1, "\x00\xff'\\", PDO::PARAM_LOB);
$thumb->bindValue(2, $sku);
$thumb->execute();
show('bytes', bin2hex(run('SELECT thumb FROM products WHERE sku = ?', [$sku])->fetchColumn()));
$file = tempnam(sys_get_temp_dir(), 'merchants');
file_put_contents($file, "901\ta\n902\tb\n903\tc\n");
show('loaded', $db->exec('LOAD DATA LOCAL INFILE ' . $db->quote($file) . ' INTO TABLE merchants (merchant_id, name)'));
unlink($file);
try {
    run('INSERT INTO merchants (merchant_id, name) VALUES (?, ?)', [1, 'again']);
} catch (PDOException $error) {
    show('duplicate', $error->errorInfo);
}
show('in transaction', $db->inTransaction());
$db->rollBack();
show('after rollback', run('SELECT COUNT(*) FROM merchants WHERE merchant_id > ?', [900])->fetchColumn());

$db->setAttribute(PDO::MYSQL_ATTR_USE_BUFFERED_QUERY, false);
show('streamed in order', run('SELECT order_id FROM orders WHERE order_id <= ? ORDER BY order_id', [2000])->fetchAll(PDO::FETCH_COLUMN) === range(1, 2000));
