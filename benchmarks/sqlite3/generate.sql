-- The same calls every time. Costs are in cents, so that sums are exact.
CREATE TABLE calls (source INTEGER, destination INTEGER, seconds INTEGER, cost INTEGER);
WITH RECURSIVE draws (number, draw) AS (
  SELECT 1, 48271 UNION ALL SELECT number + 1, draw * 48271 % 2147483647 FROM draws WHERE number < :calls
)
INSERT INTO calls
SELECT 41210000000 + draw % :callers, 41220000000 + draw / 7 % 10000000, draw / 11 % 3600, draw / 13 % 2000 FROM draws;
