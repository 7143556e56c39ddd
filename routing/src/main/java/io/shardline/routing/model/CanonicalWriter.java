package io.shardline.routing.model;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Writes the {@link CanonicalText} of the tokens within one pair of parentheses, in the small part of SQL that
 * JSqlParser reads as MySQL does.
 *
 * <p>Each operator is written as one of OR, AND, NOT, BETWEEN, {@code =}, {@code +} and {@code *}. {@link
 * ExpressionReader} looks the real one up in the tokens between the operands. Where that is none that it knows, it makes
 * the whole chain of operands opaque, so it does not matter how JSqlParser grouped them.
 */
final class CanonicalWriter {
    private static final int MAX_DEPTH = 200;

    private static final int NOT_HANDLED = -1;

    /** How far the current operand of AND has come. JSqlParser takes one comparison in it, MySQL any number. */
    private enum Term {
        PLAIN,
        COMPARED,
        BETWEEN,
        FURTHER_BETWEEN
    }

    /** A CASE or INTERVAL, written as a call, whose end is still to come. */
    private record Open(int token, Term term) {}

    private final CanonicalText text;
    private final Tokens tokens;
    private final int depth;
    private final boolean arguments;
    private final Deque<Open> open = new ArrayDeque<>();
    private Term term = Term.PLAIN;
    private boolean afterOperand;
    private boolean afterLike;
    private int prefixes;

    CanonicalWriter(CanonicalText text) {
        this(text, 0, false);
    }

    private CanonicalWriter(CanonicalText text, int depth, boolean arguments) {
        this.text = text;
        this.tokens = text.tokens();
        this.depth = depth;
        this.arguments = arguments;
        checkDepth();
    }

    private void checkDepth() {
        if (depth + open.size() + prefixes > MAX_DEPTH) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("it is nested more than " + MAX_DEPTH + " levels deep");
        }
    }

    void write(Span span) {
        int i = span.from();
        while (i < span.to()) {
            String keyword = Syntax.keyword(tokens, i);
            int next = arguments ? argumentWord(keyword, i, span) : clause(keyword, i);
            if (next == NOT_HANDLED) {
                next = afterOperand ? operator(keyword, i, span) : operand(keyword, i);
            }
            i = next;
        }
        if (i > span.to() || !open.isEmpty()) {
            throw tokens.syntaxError(span.to());
        }
    }

    private int clause(String keyword, int i) {
        if (afterOperand && Clauses.startsLimit(tokens, i)) {
            text.limit(i);
            return Clauses.limit(tokens, i).span().to();
        }
        return switch (keyword) {
            case "SELECT" -> Syntax.afterSelectOptions(tokens, separator(keyword, i, 1));
            case "FROM" -> Syntax.keyword(tokens, i + 1).equals("DUAL") ? i + 2 : separator(keyword, i, 1);
            case "WHERE", "HAVING", "ON", "USING", "JOIN", "NATURAL" -> separator(keyword, i, 1);
            case "STRAIGHT_JOIN" -> separator("JOIN", i, 1);
            case "LEFT", "RIGHT" -> tokens.is(i + 1, "(") ? NOT_HANDLED : separator(keyword, i, 1);
            case "INNER", "CROSS", "OUTER", "ASC", "DESC" -> i + 1;
            case "GROUP", "ORDER" -> {
                text.append(keyword, i);
                yield separator("BY", i, 2);
            }
            case "UNION", "INTERSECT", "EXCEPT" ->
                separator("UNION", i, tokens.is(i + 1, "ALL") || tokens.is(i + 1, "DISTINCT") ? 2 : 1);
            case "WITH" ->
                afterOperand && tokens.is(i + 1, "ROLLUP")
                        ? i + 2
                        : separator(keyword, i, tokens.is(i + 1, "RECURSIVE") ? 2 : 1);
            case "AS" -> tokens.is(i + 1, "(") ? separator(keyword, i, 1) : alias(i + 1);
            default -> {
                int after = Clauses.afterOmitted(tokens, keyword, i);
                yield after > i ? after : NOT_HANDLED;
            }
        };
    }

    /** The words between a function's arguments become commas, or are left out. */
    private int argumentWord(String keyword, int i, Span span) {
        return switch (keyword) {
            case "DISTINCT", "BOTH", "LEADING", "TRAILING", "ASC", "DESC" -> i + 1;
            case "ALL" -> i == span.from() ? i + 1 : NOT_HANDLED;
            case "FROM", "FOR", "SEPARATOR", "LIMIT" -> nextArgument(i, 1);
            case "ORDER", "PARTITION" -> nextArgument(i, 2);
            case "IN" -> {
                if (tokens.is(i + 2, "MODE") || tokens.is(i + 1, "NATURAL")) {
                    yield span.to();
                }
                yield tokens.is(i + 1, "(") ? NOT_HANDLED : nextArgument(i, 1);
            }
            default -> NOT_HANDLED;
        };
    }

    private int nextArgument(int i, int length) {
        return afterOperand ? separator(",", i, length) : i + length;
    }

    private int operator(String keyword, int i, Span span) {
        afterLike |= keyword.equals("LIKE") || tokens.is(i + 1, "LIKE");
        int negation = keyword.equals("NOT") ? 1 : 0;
        return switch (negation == 1 ? Syntax.keyword(tokens, i + 1) : keyword) {
            case "," -> separator(",", i, 1);
            // A query in parentheses may follow a WITH clause.
            case "(" -> tokens.is(i - 1, ")") ? group(i) : alias(i);
            case "OR", "XOR", ":=" -> separator("OR", i, 1);
            case "||" -> tokens.dialect().has(SqlMode.PIPES_AS_CONCAT) ? infix("+", i, 1) : separator("OR", i, 1);
            case "AND", "&&" -> and(i);
            case "=", "<=>", "<>", "!=", "<", "<=", ">", ">=", "IN" -> comparison("=", i, 1 + negation);
            case "BETWEEN" -> {
                Term between = term == Term.PLAIN ? Term.BETWEEN : Term.FURTHER_BETWEEN;
                int next = comparison("BETWEEN", i, 1 + negation);
                term = between;
                yield next;
            }
            case "IS" -> atom(Atom.Kind.OPAQUE, comparison("=", i, 0), tokens.is(i + 1, "NOT") ? i + 3 : i + 2);
            case "*", "/", "%", "DIV", "MOD" -> infix("*", i, 1);
            case "+", "-", "|", "&", "^", "<<", ">>", "->", "->>", "LIKE", "REGEXP", "RLIKE" ->
                infix("+", i, 1 + negation);
            case "COLLATE" -> atom(Atom.Kind.OPAQUE, infix("+", i, 0), i + 2);
            case "WHEN", "THEN", "ELSE" -> {
                if (!inside("CASE")) {
                    throw tokens.syntaxError(i);
                }
                yield separator(",", i, 1);
            }
            default -> unreservedWord(keyword, i, span);
        };
    }

    /** After an operand, a word that is not reserved is an operator or an alias, depending on its neighbours. */
    private int unreservedWord(String keyword, int i, Span span) {
        if ((keyword.equals("END") && inside("CASE")) || (Vocabulary.UNITS.contains(keyword) && inside("INTERVAL"))) {
            Open closed = open.pop();
            text.append(")", i);
            text.define(Atom.Kind.OPAQUE, new Span(closed.token(), i + 1));
            term = closed.term();
            return i + 1;
        }
        if ((keyword.equals("SOUNDS") && tokens.is(i + 1, "LIKE"))
                || (keyword.equals("MEMBER") && tokens.is(i + 1, "OF"))) {
            return infix("+", i, 2);
        }
        if (keyword.equals("ESCAPE") && afterLike) {
            afterLike = false;
            return infix("+", i, 1);
        }
        if (arguments && Vocabulary.ARGUMENT_OPTIONS.contains(keyword)) {
            return Syntax.find(tokens, new Span(i, span.to()), at -> tokens.is(at, ","));
        }
        return alias(i);
    }

    private int and(int i) {
        if (term == Term.PLAIN || term == Term.COMPARED) {
            return separator("AND", i, 1);
        }
        String written = term == Term.BETWEEN ? "AND" : "+";
        term = Term.COMPARED;
        return infix(written, i, 1);
    }

    private int comparison(String written, int i, int length) {
        boolean first = term == Term.PLAIN;
        term = first ? Term.COMPARED : term;
        return infix(first ? written : "AND", i, length);
    }

    private int operand(String keyword, int i) {
        int literalEnd = tokens.kind(i) == TokenKind.PARAMETER ? i + 1 : Literal.end(tokens, i);
        if (literalEnd > i) {
            return atom(Atom.Kind.CONSTANT, i, literalEnd);
        }
        if (Vocabulary.PREFIXES.contains(keyword)) {
            return prefix(keyword, i);
        }
        if (tokens.kind(i + 1).isLiteral() && (keyword.equals("TIME") || keyword.startsWith("_"))) {
            return atom(Atom.Kind.OPAQUE, i, i + 2);
        }
        boolean parenthesis = tokens.is(i + 1, "(");
        return switch (keyword) {
            case "(" -> {
                int listEnd = Syntax.afterConstantList(tokens, i);
                if (listEnd > i) {
                    yield atom(Atom.Kind.CONSTANT_LIST, i, listEnd);
                }
                yield startsComputedBound(i) ? opaqueGroup(i, i) : group(i);
            }
            case "*" -> atom(Atom.Kind.STAR, i, i + 1);
            case "{" -> {
                if (!tokens.is(i + 3, "}") || tokens.kind(i + 2) != TokenKind.STRING) {
                    throw ErrorCode.UNREADABLE_STATEMENT.exception("it has an ODBC escape");
                }
                yield atom(Atom.Kind.OPAQUE, i, i + 4);
            }
            case "CASE" -> begin(i, tokens.is(i + 1, "WHEN") ? 2 : 1);
            case "INTERVAL" ->
                parenthesis
                                && Syntax.split(tokens, Syntax.inside(tokens, i + 1))
                                                .size()
                                        > 1
                        ? name(i)
                        : begin(i, 1);
            case "EXISTS", "ANY", "SOME", "ALL", "ROW" -> parenthesis ? opaqueGroup(i, i + 1) : name(i);
            case "\\" -> atom(Atom.Kind.OPAQUE, i, i + 2);
            // MariaDB does not reserve LATERAL.
            case "LATERAL" -> parenthesis && !tokens.dialect().version().mariaDb() ? i + 1 : name(i);
            // VALUES(column) is a function.
            case "VALUES" -> parenthesis && Vocabulary.isColumn(tokens, i + 2) ? name(i) : rows(i);
            default -> {
                boolean variable =
                        tokens.kind(i) == TokenKind.USER_VARIABLE || tokens.kind(i) == TokenKind.SYSTEM_VARIABLE;
                yield variable || (Vocabulary.VALUE_WORDS.contains(keyword) && !parenthesis)
                        ? atom(Atom.Kind.OPAQUE, i, Syntax.endOfName(tokens, i))
                        : name(i);
            }
        };
    }

    /** VALUES as a table is written as a SELECT of one opaque item, so its rows must not name anything. */
    private int rows(int values) {
        int end = Clauses.afterValues(tokens, values);
        separator("SELECT", values, 1);
        return atom(Atom.Kind.OPAQUE, values + 1, end);
    }

    private int prefix(String keyword, int i) {
        boolean repeated = Vocabulary.PREFIXES.contains(Syntax.keyword(tokens, i + 1));
        prefixes = repeated ? prefixes + 1 : 0;
        checkDepth();
        if (keyword.equals("+")) {
            text.omitPlus(i);
            return i + 1;
        }
        if (keyword.equals("NOT") && !tokens.dialect().has(SqlMode.HIGH_NOT_PRECEDENCE)) {
            return tokens.is(i + 1, "NOT") ? opaquePrefix("AND", i) : infix("NOT", i, 1);
        }
        return keyword.equals("-") && !repeated ? infix("-", i, 1) : opaquePrefix("+", i);
    }

    /** Writes a prefix as an operand of its own, which joins what follows into one opaque chain. */
    private int opaquePrefix(String joint, int i) {
        atom(Atom.Kind.OPAQUE, i, i + 1);
        return infix(joint, i, 1);
    }

    private int begin(int i, int length) {
        open.push(new Open(i, term));
        checkDepth();
        text.placeholder(i);
        return separator("(", i, length);
    }

    private boolean inside(String keyword) {
        return !open.isEmpty() && tokens.is(open.element().token(), keyword);
    }

    private int group(int i) {
        Span inside = Syntax.inside(tokens, i);
        if (inside.isEmpty()) {
            throw tokens.syntaxError(inside.to());
        }
        if (tokens.is(inside.from(), "(")) {
            int after = Syntax.afterGroup(tokens, inside.from());
            if (tokens.is(after, "ORDER") || Clauses.startsLimit(tokens, after)) {
                throw ErrorCode.UNREADABLE_STATEMENT.exception(
                        "a subquery has ORDER BY or LIMIT after its own parentheses");
            }
        }
        text.append("(", i);
        new CanonicalWriter(text, depth + open.size() + 1, false).write(inside);
        text.append(")", inside.to());
        afterOperand = true;
        return inside.to() + 1;
    }

    /** JSqlParser takes a subquery at the start of a bound of BETWEEN for the whole bound. */
    private boolean startsComputedBound(int i) {
        return term != Term.PLAIN
                && (tokens.is(i - 1, "BETWEEN") || tokens.is(i - 1, "AND"))
                && (tokens.is(i + 1, "SELECT") || tokens.is(i + 1, "WITH") || tokens.is(i + 1, "("))
                && Vocabulary.OPERATORS.contains(Syntax.keyword(tokens, Syntax.afterGroup(tokens, i)));
    }

    /** A subquery or row in parentheses, from any word before it that applies to it. */
    private int opaqueGroup(int i, int parenthesis) {
        text.placeholder(i);
        text.append("(", i);
        int end = group(parenthesis);
        text.append(")", end - 1);
        text.define(Atom.Kind.OPAQUE, new Span(i, end));
        return end;
    }

    private int name(int i) {
        if (!Syntax.isName(tokens, i)) {
            throw tokens.syntaxError(i);
        }
        int end = Syntax.endOfName(tokens, i);
        if (!tokens.is(end, "(")) {
            return atom(tokens.is(end - 1, "*") ? Atom.Kind.STAR : Atom.Kind.NAME, i, end);
        }
        int after = Syntax.afterGroup(tokens, end);
        boolean commonTable = tokens.is(after, "AS") && tokens.is(after + 1, "(");
        return commonTable ? alias(i) : call(i, end);
    }

    /** An alias, or the name of a common table. Its list of columns is read from the tokens. */
    private int alias(int i) {
        if (!Syntax.isName(tokens, i) && tokens.kind(i) != TokenKind.STRING) {
            throw tokens.syntaxError(i);
        }
        if (afterOperand) {
            text.append("AS", i);
        }
        int end = atom(Atom.Kind.NAME, i, i + 1);
        return tokens.is(end, "(") ? Syntax.afterGroup(tokens, end) : end;
    }

    /** A call. The expressions of AGAINST, WITHIN GROUP and OVER are written as further arguments. */
    private int call(int i, int parenthesis) {
        Span inside = Syntax.inside(tokens, parenthesis);
        text.placeholder(i);
        text.append("(", parenthesis);
        CanonicalWriter inner = new CanonicalWriter(text, depth + open.size() + 1, true);
        inner.write(Vocabulary.expressionsOf(tokens, Syntax.keyword(tokens, i), inside));
        int end = inside.to() + 1;
        if (tokens.is(i, "MATCH") && tokens.is(end, "AGAINST")) {
            inner.nextArgument(end, 1);
            inner.write(Syntax.inside(tokens, end + 1));
            end = Syntax.afterGroup(tokens, end + 1);
        }
        if (tokens.is(end, "WITHIN") && tokens.is(end + 1, "GROUP")) {
            end = inner.window(end + 2);
        }
        if (tokens.is(end, "OVER")) {
            end = tokens.is(end + 1, "(") ? inner.window(end + 1) : end + 2;
        }
        text.append(")", inside.to());
        text.define(Atom.Kind.CALL, new Span(i, end));
        afterOperand = true;
        return end;
    }

    private int window(int parenthesis) {
        Span inside = Syntax.inside(tokens, parenthesis);
        write(new Span(Syntax.find(tokens, inside, at -> tokens.is(at + 1, "BY")), inside.to()));
        return inside.to() + 1;
    }

    private int atom(Atom.Kind kind, int from, int to) {
        text.placeholder(from);
        text.define(kind, new Span(from, to));
        afterOperand = true;
        return to;
    }

    private int infix(String written, int i, int length) {
        text.append(written, i);
        afterOperand = false;
        return i + length;
    }

    /** Writes something after which a new comparison may begin. */
    private int separator(String written, int i, int length) {
        term = Term.PLAIN;
        afterLike = afterLike && !open.isEmpty();
        return infix(written, i, length);
    }
}
