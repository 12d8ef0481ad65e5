#include <glib/gi18n.h>

#include "app/setup/section.h"
#include "search/search.h"

#define KERNEL "KernelSpecification"
#define VALUE KD_NOTATION_VALUE
#define LIST KD_NOTATION_LIST
#define OPTIONS(...) ((const KdOption[]){__VA_ARGS__, {0}})

static gboolean member_is(const cJSON *object, const char *key, const char *value) {
  return g_ascii_strcasecmp(kd_json_string(object, key, ""), value) == 0;
}

static gboolean is_scalar(KdDocument *document, const cJSON *argument) {
  return member_is(argument, "MemoryType", "Scalar") ||
         (member_is(argument, "MemoryType", "") && !kd_json_member(argument, "Size"));
}

static gboolean has_size(KdDocument *document, const cJSON *argument) {
  return !is_scalar(document, argument);
}

static gboolean has_fill(KdDocument *document, const cJSON *argument) {
  return has_size(document, argument) && !member_is(argument, "MemoryType", "Local");
}

static gboolean fill_has_source(KdDocument *document, const cJSON *item) {
  return member_is(item, "FillType", "Generator") || member_is(item, "FillType", "BinaryRaw");
}

static gboolean fill_has_value(KdDocument *document, const cJSON *item) {
  return !fill_has_source(document, item);
}

static gboolean fill_has_seed(KdDocument *document, const cJSON *item) {
  return member_is(item, "FillType", "Random");
}

static gboolean array_has_source(KdDocument *document, const cJSON *argument) {
  return has_fill(document, argument) && fill_has_source(document, argument);
}

static gboolean array_has_value(KdDocument *document, const cJSON *argument) {
  return has_fill(document, argument) && fill_has_value(document, argument);
}

static gboolean array_has_seed(KdDocument *document, const cJSON *argument) {
  return has_fill(document, argument) && fill_has_seed(document, argument);
}

static gboolean is_host(KdDocument *document, const cJSON *kernel) {
  KdLanguage language;
  return kd_document_get_language(document, &language) && kd_language_is_host(language);
}

/* A key left from another language stays in sight, so that it can be cleared. */
static gboolean has_compiler(KdDocument *document, const cJSON *kernel) {
  return is_host(document, kernel) || kd_json_member(kernel, "Compiler");
}

static gboolean has_timing(KdDocument *document, const cJSON *kernel) {
  return is_host(document, kernel) || kd_json_member(kernel, "Timing");
}

static gboolean has_problem_size(KdDocument *document, const cJSON *kernel) {
  return kd_json_member(kernel, "ProblemSize") != NULL;
}

static gboolean has_global_size(KdDocument *document, const cJSON *kernel) {
  return !has_problem_size(document, kernel) &&
         (!is_host(document, kernel) || kd_json_member(kernel, "GlobalSize"));
}

static gboolean has_block(KdDocument *document, const cJSON *kernel) {
  return !is_host(document, kernel) || kd_json_member(kernel, "LocalSize");
}

static const char *const *list_languages(void) {
  return kd_language_names;
}

static const char *const *list_elements(void) {
  return kd_element_names;
}

static const char *const *list_parameter_types(void) {
  static const char *const types[] = {"int", "uint", "float", "double", "bool", "string", NULL};
  return types;
}

static const KdFieldSpec parameter_columns[] = {
    {"Name", N_("Name"), .width = 17},
    {"Values", N_("Values"), .hint = N_("[1, 2, 4] or range(1, 9)")},
    {"Default", N_("Default"), VALUE, .width = 7},
    {0},
};

static const KdTableSpec parameter_table = {
    .details =
        (const KdFieldSpec[]){{"Type", N_("Type"), .list_values = list_parameter_types}, {0}},
    .name_key = "Name",
    .row_name = N_("parameter %u"),
    .add_label = N_("Add Parameter"),
    .empty_text = N_("A parameter is a macro in the source, with the values to try."),
    .new_row = "{\"Name\": \"\", \"Type\": \"int\", \"Values\": \"\"}",
    .is_ordered = TRUE,
};

static const KdFieldSpec condition_columns[] = {
    {"Expression", N_("Expression"), .hint = N_("block_size_x * block_size_y <= 256"),
     .may_be_bare = TRUE},
    {0},
};

static const KdTableSpec condition_table = {
    .row_name = N_("condition %u"),
    .add_label = N_("Add Condition"),
    .empty_text = N_("A condition is a Python expression that a configuration must meet."),
    .new_row = "{\"Parameters\": [], \"Expression\": \"\"}",
};

static const KdOption fills[] = {
    {"Constant", N_("Constant")},
    {"Random", N_("Random")},
    {"Generator", N_("Expression")},
    {"BinaryRaw", N_("Raw file")},
    {0},
};

static const KdFieldSpec argument_columns[] = {
    {"Name", N_("Name"), .width = 9},
    {"MemoryType", N_("Kind"), .hint = N_("Implied"),
     .options = OPTIONS({"Scalar", N_("Scalar")}, {"Vector", N_("Array")}, {"Local", N_("Local")},
                        {"Symbol", N_("Symbol")})},
    {"Type", N_("Type"), .list_values = list_elements},
    {"Size", N_("Size"), VALUE, N_("Elements"), .applies = has_size},
    {"FillValue", N_("Value"), VALUE, .applies = is_scalar, .shares_place = TRUE},
    {0},
};

static const KdFieldSpec argument_details[] = {
    {"AccessType", N_("Access"), .hint = N_("In and out"), .applies = has_fill,
     .options = OPTIONS({"ReadOnly", N_("Input")}, {"WriteOnly", N_("Output")},
                        {"ReadWrite", N_("In and out")})},
    {"FillType", N_("Fill"), .hint = N_("Constant"), .options = fills, .applies = has_fill},
    {"FillValue", N_("Fill value"), VALUE, .applies = array_has_value},
    {"DataSource", N_("Expression in i, or file"), .applies = array_has_source},
    {"RandomSeed", N_("Seed"), VALUE, .applies = array_has_seed, .width = 6},
    {0},
};

static const KdTableSpec argument_table = {
    .details = argument_details,
    .name_key = "Name",
    .row_name = N_("argument %u"),
    .add_label = N_("Add Argument"),
    .empty_text = N_("List the kernel’s arguments in the order that it takes them."),
    .new_row = "{\"Name\": \"\", \"Type\": \"float\", \"MemoryType\": \"Vector\","
               "\"AccessType\": \"ReadOnly\", \"FillType\": \"Random\", \"FillValue\": 1}",
    .is_ordered = TRUE,
};

static const KdFieldSpec kernel_fields[] = {
    {"Language", N_("Language"), .list_values = list_languages},
    {"KernelFile", N_("Source file")},
    {"KernelName", N_("Kernel name")},
    {"Compiler", N_("Compiler"), .hint = N_("The system’s"), .applies = has_compiler},
    {"CompilerOptions", N_("Compiler options"), KD_NOTATION_WORDS},
    {0},
};

static const KdFieldSpec size_fields[] = {
    {"ProblemSize", N_("Problem size"), VALUE, N_("Optional: 4096 or [512, 512]")},
    {"GridDivX", N_("Grid divisors X"), LIST, N_("The block size"), .applies = has_problem_size},
    {"GridDivY", N_("Grid divisors Y"), LIST, N_("The block size"), .applies = has_problem_size},
    {"GridDivZ", N_("Grid divisors Z"), LIST, N_("The block size"), .applies = has_problem_size},
    {"GlobalSize.X", N_("Global size X"), .hint = N_("X"), .applies = has_global_size,
     .row_title = N_("Global size")},
    {"GlobalSize.Y", N_("Global size Y"), .hint = N_("Y"), .shares_place = TRUE},
    {"GlobalSize.Z", N_("Global size Z"), .hint = N_("Z"), .shares_place = TRUE},
    {"GlobalSizeType", N_("Global size counts"), .applies = has_global_size,
     .options = OPTIONS({"", N_("As the language does")}, {"OpenCL", N_("Work-items")},
                        {"CUDA", N_("Blocks")})},
    {"LocalSize.X", N_("Block size X"), .hint = N_("X"), .applies = has_block,
     .row_title = N_("Block size")},
    {"LocalSize.Y", N_("Block size Y"), .hint = N_("Y"), .shares_place = TRUE},
    {"LocalSize.Z", N_("Block size Z"), .hint = N_("Z"), .shares_place = TRUE},
    {0},
};

static const KdFieldSpec timing_fields[] = {
    {"Timing", N_("Time"), .applies = has_timing,
     .options = OPTIONS({"", N_("Measured around the call")},
                        {"returned", N_("Returned by the function")})},
    {"Iterations", N_("Samples"), VALUE, N_("Adaptive"), .width = 10},
    {"Timeout", N_("Launch timeout (s)"), VALUE, N_("Default"), .width = 10},
    {"CompileTimeout", N_("Compile timeout (s)"), VALUE, N_("Default"), .width = 10},
    {0},
};

static const KdFieldSpec check_fields[] = {
    {"Enabled", N_("Outputs"), VALUE, N_("Checked"),
     .options = OPTIONS({"true", N_("Checked")}, {"false", N_("Not checked")})},
    {"AbsoluteTolerance", N_("Absolute tolerance"), VALUE, N_("By type"), .width = 10},
    {"RelativeTolerance", N_("Relative tolerance"), VALUE, N_("By type"), .width = 10},
    {0},
};

static const KdFieldSpec reference_columns[] = {
    {"TargetName", N_("Output"), .width = 9},
    {"FillType", N_("Fill"), .hint = N_("Constant"), .options = fills},
    {"FillValue", N_("Value"), VALUE, .applies = fill_has_value},
    {"DataSource", N_("Expression in i, or file"), .applies = fill_has_source,
     .shares_place = TRUE},
    {0},
};

static const KdFieldSpec reference_details[] = {
    {"ValidationMethod", N_("Comparison"),
     .options = OPTIONS({"", N_("Default")}, {"SideBySideComparison", N_("Each, absolute")},
                        {"SideBySideRelativeComparison", N_("Each, relative")},
                        {"AbsoluteDifference", N_("Sum of differences")})},
    {"ValidationThreshold", N_("Threshold"), VALUE, .width = 10},
    {"RandomSeed", N_("Seed"), VALUE, .applies = fill_has_seed, .width = 6},
    {0},
};

static const KdTableSpec reference_table = {
    .details = reference_details,
    .row_name = N_("reference %u"),
    .add_label = N_("Add Reference"),
    .empty_text = N_("With no reference, outputs are compared with the default configuration’s."),
    .new_row = "{\"Name\": \"expected\", \"TargetName\": \"\", \"FillType\": \"Generator\"}",
};

static const KdFieldSpec search_fields[] = {
    {"Name", N_("Strategy"), .hint = N_("Default"), .list_values = kd_search_list_strategies},
    {0},
};

static const KdFieldSpec budget_columns[] = {
    {"Type", N_("Limit"),
     .options =
         OPTIONS({"ConfigurationCount", N_("Configurations")}, {"TuningDuration", N_("Seconds")},
                 {"ConfigurationFraction", N_("Fraction of the valid ones")})},
    {"BudgetValue", N_("Amount"), VALUE},
    {0},
};

static const KdTableSpec budget_table = {
    .row_name = N_("limit %u"),
    .add_label = N_("Add Limit"),
    .empty_text = N_("With no limit, every valid configuration is tried."),
    .new_row = "{\"Type\": \"ConfigurationCount\", \"BudgetValue\": 100}",
};

static const KdFieldSpec attribute_columns[] = {
    {"Name", N_("Name"), .width = 15},
    {"Value", N_("Value"), VALUE},
    {0},
};

static const KdTableSpec attribute_table = {
    .name_key = "Name",
    .row_name = N_("setting %u"),
    .add_label = N_("Add Setting"),
    .empty_text = N_("A setting named “seed” changes the order of a random search."),
    .new_row = "{\"Name\": \"seed\", \"Value\": 1}",
};

#define SECTIONS(...) ((const KdSectionSpec[]){__VA_ARGS__, {0}})

const KdPageSpec kd_setup_pages[] = {
    {"parameters", N_("Parameters"),
     SECTIONS(
         {"ConfigurationSpace.TuningParameters", NULL, parameter_columns, &parameter_table},
         {"ConfigurationSpace.Conditions", N_("Conditions"), condition_columns, &condition_table})},
    {"arguments", N_("Arguments"),
     SECTIONS({KERNEL ".Arguments", NULL, argument_columns, &argument_table})},
    {"launch", N_("Launch"),
     SECTIONS({KERNEL, NULL, kernel_fields}, {KERNEL, N_("Sizes"), size_fields},
              {KERNEL, N_("Timing"), timing_fields})},
    {"check", N_("Check"),
     SECTIONS(
         {KERNEL ".Check", NULL, check_fields},
         {KERNEL ".ReferenceArguments", N_("References"), reference_columns, &reference_table})},
    {"search", N_("Search"),
     SECTIONS({"Search", NULL, search_fields},
              {"Budget", N_("Budget"), budget_columns, &budget_table},
              {"Search.Attributes", N_("Strategy Settings"), attribute_columns, &attribute_table})},
    {0},
};
