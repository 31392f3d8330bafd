PRAGMA automatic_index = OFF;
.timer on
CREATE TEMP TABLE bills AS
SELECT caller, (SELECT sum(cost) FROM calls WHERE source = caller) AS total
FROM (SELECT DISTINCT source AS caller FROM calls);
.timer off
-- The bills must add up to the cost of all calls.
SELECT json_object(
  'correct', json(iif(sum(total) = (SELECT sum(cost) FROM calls), 'true', 'false')),
  'proof', printf('%d bills of %d cents in all, from %d bytes', count(*), sum(total),
    (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size))
) FROM bills;
