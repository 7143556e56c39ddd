-- Runs statements, separated by ";", as one event. Each ? is the same random id. In a statement with {n}, that is a
-- number that no other statement has, and the statement is never prepared.
sysbench.cmdline.options = {
  statements = {"The statements of one event", ""},
  table_size = {"The highest id", 1},
  reconnect = {"Connect anew for each event", false},
}

local driver, connection, steps, id, serial

local function step(sql)
  if sysbench.opt.reconnect or sql:find("{n}", 1, true) or not sql:find("?", 1, true) then
    return function()
      serial = serial + sysbench.opt.threads
      connection:query((sql:gsub("{n}", string.format("%d", serial)):gsub("?", id)))
    end
  end
  local statement, parameters = connection:prepare(sql), {}
  for _ in sql:gmatch("?") do
    parameters[#parameters + 1] = statement:bind_create(sysbench.sql.type.INT)
  end
  statement:bind_param(unpack(parameters))
  return function()
    for _, parameter in ipairs(parameters) do
      parameter:set(id)
    end
    statement:execute()
  end
end

function thread_init(thread)
  driver = sysbench.sql.driver()
  connection, steps, serial = driver:connect(), {}, os.time() % 100000 * 1e7 + thread
  for sql in sysbench.opt.statements:gmatch("[^;]+") do
    steps[#steps + 1] = step(sql)
  end
end

function event()
  id = sysbench.rand.uniform(1, sysbench.opt.table_size)
  for _, run in ipairs(steps) do
    run()
  end
  if sysbench.opt.reconnect then
    connection:disconnect()
    connection = driver:connect()
  end
end
