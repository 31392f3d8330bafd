-- One of $parts equal parts of query.sql. Each bill still scans every call, since fewer would fit in the CPU's caches.
PRAGMA automatic_index = OFF;
.timer on
CREATE TEMP TABLE bills AS
SELECT caller, (SELECT sum(cost) FROM calls WHERE source = caller) AS total
FROM (
  SELECT DISTINCT source AS caller FROM calls WHERE rowid <= $calls / $parts
  LIMIT -1 OFFSET $callers - $callers / $parts
);
.timer off
SELECT json_object(
  'parts', $parts,
  'correct', json(iif(
    count(*) * $parts = $callers AND sum(total) = (SELECT sum(cost) FROM calls WHERE source IN (SELECT caller FROM bills)),
    'true', 'false')),
  'proof', printf('%d bills of %d cents in all', count(*), sum(total))
) FROM bills;
