"""The connections, transactions, locks and bulk writes that differ between the two databases."""

from integrations.database.bulk import (
    CHUNK_ROWS,
    JointWriter,
    RowWriter,
    delete_in_chunks,
    ids_of,
    in_batches,
    load_rows,
)
from integrations.database.checks import check_pooler, check_server
from integrations.database.connections import (
    always_prefer_indexes,
    configure,
    drop_dead_connection,
    limit_query_time,
    no_query_time_limit,
)
from integrations.database.fields import IdentifierField
from integrations.database.group_commit import commit_in_a_group
from integrations.database.indexes import LargeScaleIndex
from integrations.database.locks import lock_job_queue, lock_players, migration_lock, owner_transaction
from integrations.database.lookups import Among, OneOf
from integrations.database.sequences import last_ids, skip_ids
from integrations.database.statements import Statement, as_json, clock
from integrations.database.transactions import let_others_write, snapshot, write
from integrations.database.upkeep import check_disk_space, flush_log, gather_statistics, is_out_of_space, return_space
