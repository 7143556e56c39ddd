package io.shardline.it.harness;

import io.shardline.local.Programs;
import io.shardline.local.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * PEM files for TLS, made for this run. The database servers present {@code certificate}, and a proxy's listener can.
 *
 * @param ca signed {@code certificate}
 * @param certificate is valid for the address 127.0.0.1 and for no name, not even localhost
 * @param key the certificate's RSA key, in PKCS #8
 * @param otherCa signed nothing
 */
public record TestCertificates(Path ca, Path certificate, Path key, Path otherCa) {
    static TestCertificates create(Scratch scratch) {
        Path ca = issue(scratch, "ca");
        Path certificate = issue(
                scratch,
                "server",
                "-CA",
                ca.toString(),
                "-CAkey",
                scratch.resolve("ca.key").toString(),
                "-addext",
                "basicConstraints=CA:FALSE",
                "-addext",
                "subjectAltName=IP:127.0.0.1");
        return new TestCertificates(ca, certificate, scratch.resolve("server.key"), issue(scratch, "other-ca"));
    }

    private static Path issue(Scratch scratch, String name, String... options) {
        Path certificate = scratch.resolve(name + ".pem");
        List<String> command = new ArrayList<>(List.of(Programs.require("openssl", "openssl"), "req", "-x509"));
        command.addAll(List.of("-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=Shardline test " + name));
        command.addAll(List.of("-keyout", scratch.resolve(name + ".key").toString(), "-out", certificate.toString()));
        command.addAll(List.of(options));
        Programs.run(command);
        return certificate;
    }

    List<String> serverOptions() {
        return List.of("--ssl-ca=" + ca, "--ssl-cert=" + certificate, "--ssl-key=" + key);
    }
}
