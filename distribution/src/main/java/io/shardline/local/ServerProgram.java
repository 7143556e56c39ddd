package io.shardline.local;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The mariadbd or mysqld that local servers run. */
record ServerProgram(Path binary, Product product) {
    private static final String VARIABLE = "SHARDLINE_MYSQLD";
    private static final String INSTALLER = "mariadb-install-db";

    static ServerProgram find() {
        String chosen = System.getenv().getOrDefault(VARIABLE, "");
        Path binary = chosen.isEmpty() ? installed() : Path.of(chosen).toAbsolutePath();
        if (!Programs.isProgram(binary)) {
            throw new LocalClusterException(VARIABLE + " names " + binary + ", which is not an executable file");
        }
        return new ServerProgram(binary, Product.named(Programs.run(List.of(binary.toString(), "--version"))));
    }

    private static Path installed() {
        return Programs.find("mariadbd")
                .or(() -> Programs.find("mysqld"))
                .orElseThrow(() -> Programs.missing("mariadbd", "mariadb-server"));
    }

    /** Creates the system tables. The only account is root's, for the Unix socket in our private directory. */
    void initialize(Path data) {
        List<String> command = product == Product.MARIADB
                ? prepare(installer(), data, "--skip-test-db", "--skip-name-resolve", "--innodb-log-file-size=32M")
                : prepare(binary.toString(), data, "--initialize-insecure");
        command.addAll(List.of("--innodb-flush-method=nosync", "--innodb-use-native-aio=OFF", "--loose-debug-no-sync"));
        Programs.run(command);
        // MySQL keeps its server UUID here, and each copy of the directory needs its own.
        Programs.run(List.of("rm", "-f", data.resolve("auto.cnf").toString()));
    }

    List<String> serveCommand(Path data, int port, Path accountsScript, List<String> options) {
        List<String> command = prepare(
                binary.toString(),
                data,
                "--bind-address=" + Service.HOST,
                "--port=" + port,
                "--socket=" + data.resolve("server.sock"),
                "--pid-file=" + data.resolve("server.pid"),
                "--init-file=" + accountsScript);
        command.addAll(product.options(port));
        command.addAll(options);
        return command;
    }

    /** The installer that came with the binary, which an unpacked MariaDB archive keeps in scripts/. */
    private String installer() {
        return Stream.of("../scripts", "../bin")
                .map(directory -> binary.resolveSibling(directory).resolve(INSTALLER))
                .filter(Programs::isProgram)
                .map(installer -> installer.normalize().toString())
                .findFirst()
                .orElseGet(() -> Programs.require(INSTALLER, "mariadb-server"));
    }

    private static List<String> prepare(String program, Path data, String... options) {
        // Servers that share a temporary directory delete each other's temporary tables when they start.
        String temporary = data + ".tmp";
        Programs.run(List.of("mkdir", temporary));
        List<String> command =
                new ArrayList<>(List.of(program, "--no-defaults", "--datadir=" + data, "--tmpdir=" + temporary));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--user=root");
        }
        command.addAll(List.of(options));
        return command;
    }
}
