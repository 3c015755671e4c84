-- doc: EACH_samples summed up for each rate, and for each value of x/y to two digits.
-- each: unit, run
WITH quotients AS (
  SELECT *, CASE WHEN x > 0 AND y > 0 THEN x / y END AS quotient FROM EACH_samples WHERE x IS NOT NULL
), scaled AS (
  SELECT *, power(1e1, floor(log10(quotient)) - 1) AS step FROM quotients
)
SELECT source, name, coalesce(round(quotient / step) * step, 0) AS bin, count(*) AS n,
  sum(x) AS x, sum(y) AS y, sum(x * x) AS xx, sum(x * y) AS xy, sum(y * y) AS yy,
  coalesce(sum(ln(quotient)), 0) AS log_sum, coalesce(sum(power(ln(quotient), 2)), 0) AS log_squares,
  count(*) FILTER (WHERE is_floor) AS floors
FROM scaled
GROUP BY 1, 2, 3
