/* Brings the demes from a result, or from the files beside it, to the ranks that now hold them. */
#include "comm/pulse.h"
#include "record/migrations/migrations.h"
#include "record/population_files.h"
#include "run/save/deme_block.h"
#include "run/save/sizes.h"
#include "run/state.h"

/* Collective, or of rank 0 and the deme's own: rank 0's `deme` goes into its place. */
static void hand_out(sk_run_state *run, sk_deme *deme, uint32_t number) {
    const uint32_t rank = run->plan.placement.rank_of[number];
    deme->number = number;
    deme->generation = run->generations;
    sk_deme_send(deme, run->comm, 0, rank);
    if (rank == run->comm->rank)
        sk_deme_import(deme, &run->local_demes);
}

static sk_status read_result(sk_run_state *run, const sk_summary *summary, sk_arena *arena,
                             sk_error *err) {
    const uint32_t demes = run->plan.islands.demes;
    const bool root = run->comm->rank == 0;
    sk_deme_block piece;
    SK_TRY(sk_comm_agree(
        run->comm, sk_deme_block_piece(&piece, &run->deme, root ? demes : 1, arena, err), err));
    sk_store store;
    uint64_t digest = 0;
    if (root)
        sk_store_open(&store, run->source.path);
    for (uint32_t number = 0; number < demes; number++) {
        const uint32_t place = number % piece.count;
        if (root && place == 0)
            sk_read_demes(&store, summary, number, SK_MIN(piece.count, demes - number), demes,
                          &piece.state);
        sk_deme deme = {.state = sk_deme_block_part(&piece, place, 1).state};
        if (root)
            digest = sk_digest_add(digest, sk_deme_hash(&deme));
        hand_out(run, &deme, number);
    }
    if (root && (!sk_store_close(&store) || !sk_demes_are_whole(summary, digest)))
        return sk_resume_damaged(run, err);
    return SK_OK;
}

typedef struct {
    sk_run_state *run;
    sk_path set;
    const uint32_t *files;
    const uint64_t *offsets, *hashes;
    sk_population_file file;
    uint32_t open; /* that file's number */
} reader;

/* Into the run's `deme`. */
static sk_status read_deme(reader *self, uint32_t number, sk_error *err) {
    sk_deme *deme = &self->run->deme;
    if (!self->file.stream || self->open != self->files[number]) {
        sk_population_file_close(&self->file, err);
        self->open = self->files[number];
        sk_population_file_open(&self->file, &self->set, self->open, false);
    }
    deme->number = number;
    deme->generation = self->run->generations;
    sk_population_file_move(&self->file, self->offsets[number], &deme->state);
    if (self->file.cause)
        return sk_population_file_close(&self->file, err);
    if (sk_deme_hash(deme) != self->hashes[number])
        return SK_FAIL(err, SK_FAILED, "deme %u in %s does not match its checksum", number,
                       self->file.path.text);
    return SK_OK;
}

static bool read_own(reader *self) {
    sk_run_state *run = self->run;
    for (uint32_t local = 0; local < sk_demes_held(&run->plan, run->comm->rank); local++) {
        if (read_deme(self, run->local_demes.routes.demes[local], &(sk_error){""}) != SK_OK)
            return false;
        sk_deme_import(&run->deme, &run->local_demes);
    }
    return true;
}

/* A rank that has failed may not share rank 0's file system, so only rank 0 can tell damage. */
static sk_status read_for(reader *self, uint32_t rank, sk_error *err) {
    sk_run_state *run = self->run;
    sk_status status = SK_OK;
    for (uint32_t local = 0; local < sk_demes_held(&run->plan, rank) && status == SK_OK; local++) {
        const uint32_t number = sk_neighbours_of(&run->plan.placement.held, rank)[local];
        if (run->comm->rank == 0)
            status = read_deme(self, number, err);
        sk_comm_move(run->comm, 0, rank, &status, sizeof status);
        if (status == SK_OK)
            hand_out(run, &run->deme, number);
    }
    return run->comm->rank == 0 ? status : SK_OK;
}

static sk_status refuse_files(sk_run_state *run, sk_error *err) {
    run->source.is_damaged = true;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "cannot resume %s: %s. Its populations were saved in the folder %s, which must "
                   "be moved or copied with it; put that back, or start afresh with --force in "
                   "place of --resume",
                   run->output.path, err->message, run->source.names.folder);
}

/* On rank 0. */
static sk_status find_set(reader *self, const sk_summary *summary, sk_arrays *index,
                          sk_arena *arena, sk_error *err) {
    sk_run_state *run = self->run;
    SK_TRY(sk_population_index_new(index, run->plan.islands.demes, arena, err));
    sk_store store;
    sk_store_open(&store, run->source.path);
    sk_population_index_read(index, &store);
    const uint64_t *hashes = sk_arrays_get(index, "hash")->data;
    uint64_t digest = 0;
    for (uint32_t deme = 0; deme < run->plan.islands.demes; deme++)
        digest = sk_digest_add(digest, hashes[deme]);
    if (!sk_store_close(&store) || !sk_demes_are_whole(summary, digest))
        return sk_resume_damaged(run, err);
    self->set = sk_checkpoints_find(&run->checkpoints, run->source.names);
    if (*self->set.text)
        return SK_OK;
    sk_error_set(err, "files are missing");
    const sk_status status = refuse_files(run, err);
    /* A sound result may have been copied here, beside the folder of some other run. */
    run->source.is_damaged =
        sk_checkpoints_previous_run(&run->checkpoints) == run->source.names.run;
    return status;
}

static sk_status read_files(sk_run_state *run, const sk_summary *summary, sk_arena *arena,
                            sk_error *err) {
    const sk_comm *comm = run->comm;
    reader self = {.run = run};
    bool *has_read = SK_NEW(arena, bool, comm->size);
    SK_TRY(sk_comm_agree(comm, has_read ? SK_OK : SK_NO_MEMORY(err), err));
    sk_arrays index = {0};
    SK_TRY(sk_comm_agree(
        comm, comm->rank == 0 ? find_set(&self, summary, &index, arena, err) : SK_OK, err));
    SK_TRY(sk_comm_share(comm, arena, &index, NULL, err));
    sk_comm_broadcast(comm, &self.set, sizeof self.set);
    self.files = sk_arrays_get(&index, "file")->data;
    self.offsets = sk_arrays_get(&index, "offset")->data;
    self.hashes = sk_arrays_get(&index, "hash")->data;
    sk_own_pulse.is_saving = true;
    sk_comm_gather_all(comm, &(bool){read_own(&self)}, has_read, sizeof *has_read);
    sk_own_pulse.is_saving = false;
    sk_status status = SK_OK;
    for (uint32_t rank = 0; rank < comm->size; rank++)
        if (!has_read[rank] && (comm->rank == 0 || comm->rank == rank) &&
            read_for(&self, rank, status == SK_OK ? err : &(sk_error){""}) != SK_OK)
            status = SK_BAD_INPUT;
    sk_population_file_close(&self.file, &(sk_error){""});
    return status == SK_OK ? SK_OK : refuse_files(run, err);
}

/* On rank 0. */
static sk_status fall_back(sk_run_state *run, sk_error *err) {
    sk_path kept;
    SK_TRY(sk_checkpoints_fall_back(&run->checkpoints, &kept, err));
    sk_note(run->listener, "the damaged result is kept as %s", kept.text);
    return SK_OK;
}

sk_status sk_resume_demes(sk_run_state *run, const sk_summary *summary, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    const bool has_files = sk_comm_any(run->comm, run->source.names.set);
    const sk_status status = (has_files ? read_files : read_result)(run, summary, &arena, err);
    SK_TRY(sk_comm_agree(run->comm,
                         status == SK_OK ? sk_engine_status(run->rank_context.engine, err) : status,
                         err));
    const bool is_previous = run->source.path != run->request->output;
    return sk_comm_agree(run->comm, is_previous ? fall_back(run, err) : SK_OK, err);
}
