package io.shardline.config;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The IPv4 or IPv6 addresses that have the same first {@code bits} as {@code base}. */
public record Network(InetAddress base, int bits) {
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

    /** Only what the JDK reads without asking a name server. */
    private static final Pattern FORM = Pattern.compile(
            "(?:(" + OCTET + "(?:\\." + OCTET + "){3})|\\[?(\\p{XDigit}*:[\\p{XDigit}:.]+)]?)(?:/(\\d{1,3}))?");

    static Network read(YamlValue value) {
        Matcher form = FORM.matcher(value.text().strip());
        if (!form.matches()) {
            throw notOne(value);
        }
        InetAddress base;
        try {
            base = InetAddress.getByName(form.group(1) != null ? form.group(1) : "[" + form.group(2) + "]");
        } catch (UnknownHostException e) {
            throw notOne(value);
        }
        int length = Byte.SIZE * base.getAddress().length;
        int bits = form.group(3) == null ? length : Integer.parseInt(form.group(3));
        if (bits > length) {
            throw value.error(value.quoted() + " has a prefix longer than its address, which has " + length + " bits");
        }
        return new Network(base, bits);
    }

    private static RulesException notOne(YamlValue value) {
        return value.error(value.quoted() + " is not an address or a network; write it as in 10.1.2.3, 10.1.0.0/16 or"
                + " \"2001:db8::/32\", without names and wildcards");
    }

    public boolean contains(InetAddress address) {
        byte[] own = base.getAddress();
        byte[] other = address.getAddress();
        return own.length == other.length
                && new BigInteger(1, own).xor(new BigInteger(1, other)).bitLength() <= Byte.SIZE * own.length - bits;
    }
}
