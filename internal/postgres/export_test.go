package postgres

// MigrateFiles is Migrate with other migrations than the product's.
var MigrateFiles = migrate
