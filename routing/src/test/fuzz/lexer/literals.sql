SELECT x'0F', 0b1, 1.e5, .5, _utf8'a\'' "b", N'c', \N, @`v`, @@global . x, `a``b` /*!50000 , 1 */ -- c
# d
FROM users; DO /*M!999999 /* */ */ 1