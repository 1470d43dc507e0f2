"""Tasks, claims, statuses and the table. Knows neither Python source nor HTTP."""
