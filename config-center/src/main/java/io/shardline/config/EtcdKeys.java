package io.shardline.config;

/** The keys under one prefix, which is held without a trailing slash. */
record EtcdKeys(String prefix) {
    EtcdKeys {
        prefix = prefix.endsWith("/") ? prefix.substring(0, prefix.length() - 1) : prefix;
    }

    String rules() {
        return prefix + "/rules";
    }

    String accepted() {
        return prefix + "/accepted";
    }

    String rejected() {
        return prefix + "/rejected";
    }

    String in(String folder, String name) {
        return prefix + "/" + folder + "/" + name;
    }
}
