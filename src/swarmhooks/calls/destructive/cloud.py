"""Cloud and infrastructure: whole stacks, and buckets, databases and repositories."""

from swarmhooks.calls.destructive.forms import Form, Rules

_TERRAFORM = "terraform tofu terragrunt tf"
_RECURSIVE = "-r|-R|--recursive|*[*][*]"
_AWS = """rds delete-db-instance|delete-db-cluster|delete-db-snapshot|delete-db-cluster-snapshot
    docdb|neptune delete-db-instance|delete-db-cluster
    dynamodb|timestream-write|glue|keyspaces delete-table|delete-database|delete-keyspace
    redshift delete-cluster
    elasticache delete-cache-cluster|delete-replication-group
    opensearch|es delete-domain|delete-elasticsearch-domain
    s3api|s3control delete-bucket
    s3 rb
    ec2 delete-volume
    efs|fsx delete-file-system"""
_AZURE = """group delete
    storage account|container|share|fs delete
    storage blob delete-batch
    sql db|server|mi|midb delete
    postgres|mysql|mariadb|cosmosdb|redis .. delete
    disk delete"""
_GOOGLE = """projects delete
    sql|spanner|bigtable|redis|firestore|alloydb|filestore instances|databases|tables|clusters delete
    storage buckets delete
    compute disks delete"""
_DELETE = "DELETE|delete|-XDELETE|--method=DELETE"

RULES: Rules = {
    "infra-destroy": (
        Form(f"{_TERRAFORM} cdk aws-cdk cdktf pulumi vagrant", "destroy"),
        Form(_TERRAFORM, "apply", needs="-destroy|--destroy|-destroy=true"),
        Form("terragrunt", "run-all|run|stack .. destroy"),
        Form("terragrunt", "destroy-all"),
        Form("pulumi", "down|dn"),
        Form("pulumi", "stack rm", needs="-f|--force"),
        Form("serverless sls sst", "remove"),
        Form("sam amplify", "delete"),
        Form("azd", "down"),
        Form("aws", "cloudformation delete-stack"),
        Form("heroku", "apps:destroy|apps:delete|destroy"),
        Form("fly flyctl", "apps destroy|delete|rm"),
        Form("fly flyctl", "destroy"),
    ),
    "cloud-delete": (
        *(Form("aws", words) for words in _AWS.splitlines()),
        Form("aws", "s3 rm", needs="--recursive"),
        *(Form("az", words, unless="firewall-rule|*-endpoint*|role") for words in _AZURE.splitlines()),
        *(Form("gcloud", f".. {words}") for words in _GOOGLE.splitlines()),
        Form("gcloud", ".. storage rm", needs=_RECURSIVE),
        Form("gsutil s3cmd mc", "rb"),
        Form("gsutil s3cmd mc", "rm|del", needs=f"{_RECURSIVE}|-r[af]|-[af]r"),
        Form("rclone", "purge", unless="-n"),
        Form("bq", "rm"),
        Form("wrangler", "d1 delete"),
        Form("wrangler", "r2|kv bucket|namespace delete"),
        Form("turso", "db destroy"),
        Form("pscale doctl neonctl neon", "database|databases|db delete|rm"),
        Form("supabase neonctl neon", "projects delete"),
        Form("heroku", "addons:destroy"),
        Form("firebase", "database:remove"),
        Form("firebase", "firestore:delete", needs="-r|--recursive|--all-collections"),
        Form("firebase", "firestore:databases:delete"),
        Form("remove-azresourcegroup remove-azstorageaccount remove-azstoragecontainer remove-azsqldatabase"),
        Form("remove-azsqlserver remove-s3bucket remove-rdsdbinstance remove-rdsdbcluster remove-ddbtable"),
    ),
    "repo-delete": (
        Form("gh glab", "repo|project delete", unless="--owner"),
        Form("gh", "api", needs=f"{_DELETE} repos/*/*|/repos/*/*", unless="*repos/*/*/?*"),
        Form("aws", "ecr|ecr-public|codecommit|codeartifact delete-repository"),
        Form("gcloud", ".. artifacts|source repositories|repos delete"),
        Form("az", "repos|acr delete"),
        Form("az", "acr repository delete", unless="--image|-t"),
    ),
}
