"""Databases: statements given to a client, and the commands of migration tools and web frameworks."""

from swarmhooks.calls.destructive.forms import Form, Rules

EMBEDDED = "sqlite3 sqlite duckdb litecli"
"""Their first operand is the database's file. Without one it is in memory."""
_SERVERS = """psql pgcli mysql mariadb mycli sqlcmd invoke-sqlcmd sqlplus usql cqlsh clickhouse-client snowsql
    trino spark-sql sqlite-utils"""
_SQL = "statements:in_arguments"
_RAILS_TASKS = (
    "db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset"
    "|db:schema:load|db:structure:load|db:seed:replant"
)
_SCRIPTS = "db:reset|db:drop|db:wipe|db:fresh|db:nuke|prisma:reset|migrate:reset|migrate:fresh"

RULES: Rules = {
    "database-drop": (
        Form(f"{EMBEDDED} {_SERVERS}", test=_SQL),
        Form("clickhouse", "client", test=_SQL),
        Form("cockroach snow dolt", "sql", test=_SQL),
        Form("bq", "query", unless="--dry_run*", test=_SQL),
        Form("wrangler", "d1 execute", test=_SQL),
        Form("turso prisma supabase wp rails", "db|dbconsole", test=_SQL),
        Form("manage django-admin django", "dbshell", test=_SQL),
        Form("heroku", "pg:psql", test=_SQL),
        Form("mongosh mongo", test="statements:in_mongo_script"),
        Form("redis-cli valkey-cli keydb-cli", test="statements:flushes"),
        Form("dropdb pg_dropcluster"),
        Form("mysqladmin mariadb-admin", ".. drop"),
        Form("pg_restore", needs="-c|--clean -d*|--dbname*"),
        Form("mongorestore", needs="--drop", unless="--dryRun"),
    ),
    "database-reset": (
        Form("prisma", "migrate reset"),
        Form("prisma", "db push", needs="--force-reset|--accept-data-loss"),
        Form("drizzle-kit", "push|push:*", needs="--force"),
        Form("drizzle-kit", "drop"),
        Form("typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", "schema:drop"),
        Form("sequelize sequelize-cli", "db:drop|db:migrate:undo:all|db:seed:undo:all"),
        Form("knex", "migrate:rollback", needs="--all"),
        Form("mikro-orm", "schema:drop|schema:fresh|migration:fresh", unless="-d|--dump"),
        Form("ace", "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate"),
        Form("supabase", "db reset"),
        Form("rails rake", f".. {_RAILS_TASKS}", unless="-T|--tasks|-D|--describe|-n"),
        Form("manage django-admin django", "flush|reset_db|reset_schema"),
        Form("manage django-admin django", "migrate .. zero", unless="--plan|--fake"),
        Form("alembic", "downgrade base", unless="--sql"),
        Form("flask", "db downgrade base", unless="--sql"),
        Form("artisan", "migrate:fresh|migrate:reset|migrate:refresh|db:wipe"),
        Form("console", "doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d", needs="--force|-f"),
        Form("console", "doctrine:fixtures:load|d:f:l", unless="--append"),
        Form("wp", "db reset|drop|clean"),
        Form("drush", "sql-drop|sql:drop"),
        Form("mix", ".. ecto.drop|ecto.drop,|ecto.reset|ash.reset"),
        Form("mix", "ecto.rollback", needs="--all"),
        Form("dotnet", "ef database drop"),
        Form("dotnet", "ef database update 0"),
        Form("dotnet-ef", "database drop"),
        Form("drop-database"),
        Form("flyway", ".. clean"),
        Form("liquibase", ".. dropall|drop-all"),
        Form("mvn mvnw gradle gradlew", ".. flyway:clean|*flywayclean|liquibase:dropall"),
        Form("diesel sqlx", "database|db reset|drop"),
        Form("cargo", "sqlx database|db reset|drop"),
        Form("sea-orm-cli", "migrate fresh|reset|refresh"),
        Form("goose", ".. reset"),
        Form("migrate dbmate", "drop"),
        Form("migrate", "down", needs="-all|--all"),
        Form("atlas", "schema clean"),
        Form("heroku", "pg:reset"),
        Form("npm pnpm yarn bun", f"run|run-script {_SCRIPTS}"),
        Form("pnpm yarn bun", _SCRIPTS),
    ),
}
