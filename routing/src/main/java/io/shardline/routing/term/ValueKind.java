package io.shardline.routing.term;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a value is, as far as that decides which hidden columns it needs. A wrong guess costs bytes or a refusal, since
 * the merge goes by the types that the shards report; only ENUM, BIT, TIMESTAMP and BINARY must be certain.
 */
public enum ValueKind {
    /** An integer or a DECIMAL. */
    EXACT,
    /** A DOUBLE that is printed with all its digits. */
    DOUBLE,
    /** A number that may be printed rounded. */
    NUMBER,
    /** A DATE, DATETIME or TIME. */
    TEMPORAL,
    TIMESTAMP,
    /** An ENUM or a SET. */
    ENUM,
    BIT,
    BINARY,
    STRING,
    /** A column type whose order neither its text nor its weight gives. */
    UNORDERED,
    UNKNOWN;

    /** Bounds the work on deeply nested expressions. */
    private static final int MAX_DEPTH = 4;

    private static final Set<String> EXACT_FUNCTIONS = Functions.words("""
            CHAR_LENGTH CRC32 DATEDIFF DAY DAYOFMONTH DAYOFWEEK DAYOFYEAR EXTRACT FIELD FIND_IN_SET HOUR INSTR ISNULL
            LENGTH LOCATE MINUTE MONTH QUARTER SECOND SIGN TIMESTAMPDIFF TO_DAYS UNIX_TIMESTAMP WEEK WEEKDAY YEAR
            YEARWEEK""");
    private static final Set<String> STRING_FUNCTIONS = Functions.words("""
            CONCAT CONCAT_WS DATE_FORMAT HEX JSON_UNQUOTE LEFT LOWER LPAD LTRIM MD5 REPLACE REVERSE RIGHT RPAD RTRIM SUBSTR
            SUBSTRING SUBSTRING_INDEX TRIM UPPER""");
    /** Up to 255 characters. */
    private static final Pattern SHORT_STRING =
            Pattern.compile("(var)?(char|binary)\\((1?\\d?\\d|2[0-4]\\d|25[0-5])\\)");

    /** These return one of their arguments. */
    private static final Set<String> CHOICES = Functions.words("COALESCE GREATEST IFNULL LEAST");

    /** Whether its hidden columns can differ between values that DISTINCT takes for one, such as 'a' and 'a '. */
    public boolean hasFinerHelpers() {
        return this == STRING || this == NUMBER || this == UNKNOWN;
    }

    /** Whether the server surely sorts a term of this kind by all of it: not rounded, nor cut at max_sort_length. */
    public boolean sortsWhole(Term term) {
        SourceColumn column = term.column();
        ColumnSchema schema = column == null ? null : column.schema();
        return switch (this) {
            case STRING, BINARY ->
                schema != null && SHORT_STRING.matcher(schema.columnType()).matches();
            case NUMBER -> schema != null;
            case UNKNOWN, UNORDERED -> false;
            default -> true;
        };
    }

    /** Whether the server may sort this column's values, and so group them, by only their start. */
    public static boolean isLongString(ColumnSchema column) {
        return column.isString()
                ? !SHORT_STRING.matcher(column.columnType()).matches()
                : column.dataType().matches(".*(text|blob|json)");
    }

    /** Whether a column of this kind also compares with a literal, and groups, just as it sorts. */
    public boolean sortsAsItCompares(Term column) {
        return (this == EXACT || this == DOUBLE || this == TEMPORAL || this == BINARY || this == STRING)
                && sortsWhole(column);
    }

    public static ValueKind of(Term term, Terms terms) {
        return of(term, terms, MAX_DEPTH);
    }

    private static ValueKind of(Term term, Terms terms, int depth) {
        SourceColumn column = term.column();
        Expression expression = term.expression();
        if (column != null) {
            ColumnSchema schema = column.schema();
            return schema == null ? UNKNOWN : of(schema);
        }
        if (expression == null || depth == 0) {
            return UNKNOWN;
        }
        List<ValueKind> operands = terms.arguments(expression).stream()
                .map(operand -> of(operand, terms, depth - 1))
                .toList();
        if (expression instanceof Expression.Aggregate aggregate) {
            return ofAggregate(aggregate.name(), operands.isEmpty() ? UNKNOWN : operands.get(0));
        }
        if (expression instanceof Expression.Call call) {
            boolean unordered = Stream.of("UUID", "INET4", "INET6").anyMatch(type -> terms.castsTo(call, type));
            return unordered ? UNORDERED : ofCall(call.name(), operands);
        }
        if (expression instanceof Expression.Binary binary) {
            return switch (binary.operator()) {
                case ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO -> ofArithmetic(operands);
                default -> EXACT;
            };
        }
        if (expression instanceof Expression.Constant) {
            return switch (terms.lastToken(expression)) {
                case INTEGER, DECIMAL -> EXACT;
                case DOUBLE -> DOUBLE;
                default -> UNKNOWN;
            };
        }
        if (expression instanceof Expression.Negation) {
            return ofArithmetic(operands);
        }
        return expression instanceof Expression.IsNull || expression instanceof Expression.In ? EXACT : UNKNOWN;
    }

    public static ValueKind of(ColumnSchema column) {
        return switch (column.dataType().toLowerCase(Locale.ROOT)) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> EXACT;
            case "double" -> column.columnType().contains("(") ? NUMBER : DOUBLE;
            case "float" -> NUMBER;
            case "date", "datetime", "time" -> TEMPORAL;
            case "timestamp" -> TIMESTAMP;
            case "enum", "set" -> ENUM;
            case "bit" -> BIT;
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> BINARY;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> STRING;
            // MariaDB's is text.
            case "json" -> column.collation() == null ? UNORDERED : STRING;
            default -> UNORDERED;
        };
    }

    public static ValueKind ofAggregate(String name, ValueKind argument) {
        return switch (name) {
            case "COUNT", "BIT_AND", "BIT_OR", "BIT_XOR" -> EXACT;
            case "SUM", "AVG" -> argument == EXACT ? EXACT : argument == DOUBLE || argument == STRING ? DOUBLE : NUMBER;
            case "MIN", "MAX" -> argument;
            default -> isVariance(name) ? NUMBER : UNKNOWN;
        };
    }

    /** Whether an aggregate is a variance or a standard deviation. */
    public static boolean isVariance(String aggregate) {
        return aggregate.startsWith("VAR") || aggregate.startsWith("STD");
    }

    public boolean isNumber() {
        return this == EXACT || this == DOUBLE || this == NUMBER;
    }

    private static ValueKind ofCall(String name, List<ValueKind> arguments) {
        if (CHOICES.contains(name) && arguments.stream().distinct().count() == 1) {
            ValueKind common = arguments.get(0);
            return common == EXACT || common == TEMPORAL || common == TIMESTAMP || common == UNORDERED
                    ? common
                    : UNKNOWN;
        }
        if (STRING_FUNCTIONS.contains(name)) {
            return STRING;
        }
        return switch (name) {
            case "DATE", "TIME", "LAST_DAY" -> TEMPORAL;
            case "ABS", "CEIL", "CEILING", "FLOOR", "MOD", "ROUND", "TRUNCATE" -> ofArithmetic(arguments);
            case "RAND" -> DOUBLE;
            default -> EXACT_FUNCTIONS.contains(name) ? EXACT : UNKNOWN;
        };
    }

    private static ValueKind ofArithmetic(List<ValueKind> operands) {
        // An unknown operand may be an INTERVAL, which makes a date or a string.
        return operands.contains(UNKNOWN) ? UNKNOWN : operands.stream().allMatch(EXACT::equals) ? EXACT : NUMBER;
    }
}
